"""Town audits: which places are recommended, and who lives there."""
