"""recado login"""

import os
import shutil
from typing import Annotated

import typer

from recado_cli.commands import app, prepare
from recado_core.errors import SetupError


@app.command()
def login(engine: Annotated[str, typer.Argument(help="claude-code, codex or gemini-cli")]) -> None:
    """Sign a coding CLI in to your subscription, in the home that Recado keeps for it."""
    from recado_workers.llm.engines import ENGINES

    if (chosen := ENGINES.get(engine)) is None:
        raise SetupError(f"There is no engine named {engine}. Choose from: {', '.join(ENGINES)}.")
    if (program := shutil.which(chosen.program)) is None:
        raise SetupError(f"`{chosen.program}` is not on PATH. Install it from its maker first.")
    environment = chosen.prepare(prepare("login", quiet=True))
    os.chdir(environment["HOME"])
    os.execve(program, [program, *chosen.login], environment)
