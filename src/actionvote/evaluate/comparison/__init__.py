"""Two label tables, brought to the same videos and scored against each other."""
