"""Descriptors in, votes and labels out."""
