"""The user's own outcomes: the numbers and categories that belong to picks and responses."""
