"""Segments in, events, boxes and evidence out."""
