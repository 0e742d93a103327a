"""A pipeline at work on the contents of files."""
