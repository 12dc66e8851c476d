"""Choosing a tier for a turn, from free signals wherever they are enough."""
