"""Handlers of jobs, such as commands. Every module here is loaded."""
