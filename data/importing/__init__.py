"""From users' files to responses in the store."""
