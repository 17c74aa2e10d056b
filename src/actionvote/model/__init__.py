"""What was taught, what was fitted to it, and the file that holds both."""
