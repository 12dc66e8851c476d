"""recado demo"""

import asyncio

from recado_cli.commands import app


@app.command()
def demo() -> None:
    """Play a short story in the terminal, with no keys and no network."""
    from recado_cli.demo.story import play

    asyncio.run(play())
