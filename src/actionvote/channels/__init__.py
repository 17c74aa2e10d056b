"""An actor's observations in, a vector for each step out."""
