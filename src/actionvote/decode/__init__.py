"""`Scores` in, segments out."""
