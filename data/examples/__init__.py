"""The example audits."""
