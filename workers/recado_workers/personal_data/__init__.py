"""Forget, link and export. Each walks the declarations of stored data."""
