"""Copies of files from before each change, so that it can be undone."""
