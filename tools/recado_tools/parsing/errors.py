"""The error that crosses from a parser's process to its caller."""


class Unreadable(Exception):
    """The message says why, in words that complete "cannot be read: …"."""
