"""Parsing other people's files in a subprocess, with limits on time and memory."""
