"""The entry point."""

import importlib
import os
import pkgutil
import sys

import redis

from recado_cli import commands
from recado_core.errors import SetupError


def main() -> None:
    os.umask(0o077)  # everything that Recado stores is private
    for module in pkgutil.iter_modules(commands.__path__, f"{commands.__name__}."):
        importlib.import_module(module.name)
    try:
        commands.app(prog_name="recado")
    except SetupError as error:
        sys.exit(str(error))
    except redis.RedisError as error:
        sys.exit(f"Lost the connection to Redis: {error}")
    except OSError as error:
        if error.filename is None:
            raise
        sys.exit(f"Cannot use {error.filename}: {error.strerror}.")
