"""recado update and recado migrate"""

import asyncio
import os
from typing import Annotated

import typer

from recado_cli.commands import app, enter_the_checkout, prepare
from recado_cli.stores import running_stores
from recado_core.errors import SetupError
from recado_core.process import program
from recado_core.storage import formats


@app.command()
def update(
    check: Annotated[
        bool, typer.Option("--check", help="Only show the new release, and its changelog.")
    ] = False,
) -> None:
    """Move to the newest release, or leave all as it was. Recado can keep running."""
    from recado_cli import installer
    from recado_cli.updating import steps
    from recado_cli.updating.clone import Clone

    if (root := program.checkout()) is None or not (root / ".git").exists():
        raise SetupError(installer.how_to_update())
    enter_the_checkout()
    env = dict(os.environ)  # before the files' settings join it
    asyncio.run(steps.update(Clone(root), prepare("update", quiet=True), env, check=check))


@app.command()
def migrate() -> None:
    """Bring the stored data to this release's format, as any start does."""

    async def open_the_stores() -> None:
        async with running_stores(prepare("migrate", quiet=True)):
            print(f"The stored data has format {formats.CURRENT}.")

    asyncio.run(open_the_stores())
