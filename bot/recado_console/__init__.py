"""The web server of `recado run`."""
