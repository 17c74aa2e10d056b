"""Points and blobs in, what is seen of each actor in each step out."""
