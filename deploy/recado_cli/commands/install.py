"""recado install"""

from typing import Annotated

import typer

from recado_cli.commands import app
from recado_core.errors import SetupError
from recado_core.extras import EXTRAS


@app.command()
def install(names: Annotated[list[str], typer.Argument(metavar="voice|ocr")]) -> None:
    """Add voice or OCR. Recado can keep running."""
    from recado_cli import installer

    if unknown := [name for name in names if name.lower() not in EXTRAS]:
        raise SetupError(f"There is no extra “{unknown[0]}”. Choose {' or '.join(EXTRAS)}.")
    for extra in (EXTRAS[name.lower()] for name in names):
        if not extra.is_installed:
            print(f"Installing {extra.title}, about {extra.mib} MiB…", flush=True)
            installer.add(extra)
        print(f"{extra.title} is installed: Recado {extra.gives}.")
