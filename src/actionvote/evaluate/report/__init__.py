"""Self-contained HTML pages, built from shared parts."""
