"""The studio: mark, teach, review and export in a browser."""
