"""Searching papers, and filling in forms."""
