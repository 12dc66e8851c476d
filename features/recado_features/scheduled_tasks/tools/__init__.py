"""Prompts that run at a time, or when something outside calls."""
