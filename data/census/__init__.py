"""Census attributes and outlines of zip codes and places."""
