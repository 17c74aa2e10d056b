"""Search by example: the moments of an archive that are most like a few given ones."""
