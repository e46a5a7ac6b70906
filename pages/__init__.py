"""The dashboard, one file a screen. Its URLs are public; its Python names are private."""
