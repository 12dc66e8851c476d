"""Searching, and reading pages and videos."""
