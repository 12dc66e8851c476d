"""Bringing in what was said elsewhere."""
