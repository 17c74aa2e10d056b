"""Votes in, boxes and events out."""
