"""Taught footage in, the heads, weights and costs that a model scores with out."""
