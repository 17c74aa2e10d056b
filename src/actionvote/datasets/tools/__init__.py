"""Other tools' annotations, with a module for each kind of file."""
