"""The one path from a model's call to a tool's effect, and the three gates on it."""
