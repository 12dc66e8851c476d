"""Markdown to styled text, and styled text to parts that fit a message."""
