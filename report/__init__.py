"""Reports and the manual's generated pages. Private: programs use recaudit.api."""
