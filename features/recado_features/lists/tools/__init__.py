"""The tools for lists."""
