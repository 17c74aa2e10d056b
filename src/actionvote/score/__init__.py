"""Votes and vectors in, `Scores` out."""
