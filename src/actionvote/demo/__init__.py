"""A tour on synthetic clips that needs no data and no network."""
