"""recado demo"""

import asyncio
from pathlib import Path
from typing import Annotated

import typer

from recado_cli.commands import app


@app.command()
def demo(
    picture: Annotated[
        Path | None, typer.Option(help="Also draw the conversation, into this SVG file.")
    ] = None,
) -> None:
    """Play a short story in the terminal, with no keys and no network."""
    from recado_cli.demo.story import play

    asyncio.run(play(picture and picture.absolute()))
