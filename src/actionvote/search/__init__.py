"""Nearest neighbours among byte vectors."""
