"""Measure a method on labelled data."""
