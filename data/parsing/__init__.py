"""From the raw text of a response to its picks. Private: programs use recaudit.api."""
