"""Videos in, upright grey frames at the working size and rate out."""
