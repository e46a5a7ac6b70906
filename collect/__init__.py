"""Running audits: from a design to stored responses."""
