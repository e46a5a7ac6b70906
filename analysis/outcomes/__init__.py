"""The user's own outcomes, and how people are treated: what every kind of audit can compare."""
