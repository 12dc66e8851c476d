"""Filling in a PDF form. This runs in a parser's process."""
