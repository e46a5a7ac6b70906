"""The product's figures, each built from named tables."""
