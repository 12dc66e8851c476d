"""Waiting without holding a worker."""


class Later(Exception):
    """Raised by a turn or a job that cannot go on yet.

    Its lease and thread are freed, and it is tried again after `seconds`. It stays first in its
    conversation, so long waits are for background ones.
    """

    def __init__(self, seconds: float) -> None:
        self.seconds = seconds
