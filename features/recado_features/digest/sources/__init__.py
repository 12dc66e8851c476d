"""The news services that a digest asks."""
