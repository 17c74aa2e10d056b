"""The formats of feature files."""
