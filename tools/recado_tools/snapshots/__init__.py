"""Snapshots of files, taken before each change so that it can be undone."""
