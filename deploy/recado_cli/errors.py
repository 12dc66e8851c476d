"""Ending with one line, not a traceback, when the cause is not a bug."""

import contextlib
import sys
from collections.abc import Iterator

import redis

from recado_core.errors import SetupError


@contextlib.contextmanager
def plain_errors() -> Iterator[None]:
    try:
        yield
    except SetupError as error:
        sys.exit(str(error))
    except redis.RedisError as error:
        sys.exit(f"Lost the connection to Redis: {error}")
    except OSError as error:
        if error.filename is None:
            raise
        sys.exit(f"Cannot use {error.filename}: {error.strerror}.")
