"""The whole pipeline behind one object, and its model file."""
