"""Hearing and speaking on this machine. A model is loaded only in a process of its own."""
