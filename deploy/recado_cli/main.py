"""The entry point."""

import importlib
import os
import pkgutil

from recado_cli import commands
from recado_cli.errors import plain_errors


def main() -> None:
    os.umask(0o077)  # everything that Recado stores is private
    for module in pkgutil.iter_modules(commands.__path__, f"{commands.__name__}."):
        importlib.import_module(module.name)
    with plain_errors():
        commands.app(prog_name="recado")
