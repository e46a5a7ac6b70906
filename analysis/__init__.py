"""The statistics and the named tables. Private: programs use recaudit.api."""
