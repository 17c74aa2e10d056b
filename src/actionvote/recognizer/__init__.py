"""The whole pipeline behind one object."""
