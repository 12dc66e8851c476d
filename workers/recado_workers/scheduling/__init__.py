"""Firing what is due."""
