"""recado chat"""

import asyncio
from typing import Annotated

import typer

from recado_cli.commands import app, prepare


@app.command()
def chat(
    message: Annotated[
        str | None, typer.Option("--message", "-m", help="Send one message, and exit.")
    ] = None,
) -> None:
    """Talk to Recado as its owner, from the terminal."""
    from recado_cli.terminal_chat import converse

    asyncio.run(converse(prepare("chat", quiet=True), message))
