"""The digest's settings, and its sources."""
