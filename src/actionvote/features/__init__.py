"""Frames in, described space-time points out."""
