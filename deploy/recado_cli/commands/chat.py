"""recado chat"""

import asyncio
from typing import Annotated

import typer

from recado_cli.commands import app, prepare
from recado_core.errors import SetupError


@app.command()
def chat(
    message: Annotated[
        str | None, typer.Option("--message", "-m", help="Send one message, and exit.")
    ] = None,
) -> None:
    """Talk to Recado as its owner, from the terminal."""
    from recado_cli.terminal_chat import converse

    if message is not None and not message.strip():
        raise SetupError("The message is empty. Leave -m out for a conversation.")
    asyncio.run(converse(prepare("chat", quiet=True), message))
