"""Reminders, scheduled tasks and digests: what is stored, when it is due, and who may change it."""
