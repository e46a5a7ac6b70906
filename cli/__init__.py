"""The command line. Its spellings are public; its Python names are private."""
