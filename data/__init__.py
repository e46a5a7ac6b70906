"""The store, importers, Census data and examples. Private: programs use recaudit.api."""
