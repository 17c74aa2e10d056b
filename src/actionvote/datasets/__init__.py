"""Labels in: folders, tables and the public data sets, as lists of examples."""
