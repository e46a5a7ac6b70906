"""The statistics of housing audits."""
