"""recado init"""

import os

from recado_cli.commands import app
from recado_core.errors import SetupError


@app.command()
def init() -> None:
    """Set Recado up by answering questions, or change one thing."""
    from recado_cli.wizard import flow

    if not os.isatty(0):
        raise SetupError(
            "recado init asks questions, so it needs a terminal. With none, copy .env.example to "
            ".env and fill it in."
        )
    flow.init()
