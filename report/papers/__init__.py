"""The source papers' figures and tables, made from the user's data."""
