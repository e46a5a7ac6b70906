"""The statistics of movie, song and book audits."""
