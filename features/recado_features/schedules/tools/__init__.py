"""The model's tools for schedules."""
