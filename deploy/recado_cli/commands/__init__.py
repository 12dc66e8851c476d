"""One module for each command. All are loaded at start, so each imports its heavy parts late."""

import asyncio
import os
import signal
import sys
from pathlib import Path
from typing import Annotated

import typer

from recado_core.errors import SetupError
from recado_core.identity import people
from recado_core.identity.ids import AccountId
from recado_core.oversight.logs import start_logging
from recado_core.process import program
from recado_core.settings import Settings, load_settings, unknown_names
from recado_core.settings.fields import is_group_chat, parse_account

app = typer.Typer(
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)


def _print_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(f"recado {version('recado')}")
        raise typer.Exit


@app.callback()
def _options(
    _: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Print the release.")
    ] = False,
) -> None:
    """Recado, a self-hosted AI assistant."""


def prepare(role: str, *, quiet: bool = False) -> Settings:
    """Read the settings and start logging. A `quiet` command logs only warnings."""
    settings = load_settings()
    if quiet and "log_level" not in settings.model_fields_set:
        os.environ["RECADO_LOG_LEVEL"] = "warning"  # children inherit it
        settings = load_settings()
    start_logging(settings, role)
    for warning in unknown_names(os.environ):
        print(warning, file=sys.stderr)
    return settings


def enter_the_checkout() -> None:
    """Go where `make run` reads its settings, unless this folder has its own."""
    if (root := program.checkout()) and not Path(".env").is_file() and (root / ".env").is_file():
        os.chdir(root)


def account_named(settings: Settings, given: str | None) -> AccountId:
    """Find the account that `--person` names. The default is the first owner."""
    try:
        account = AccountId(parse_account(given)) if given else people.owner_account(settings)
    except ValueError as error:
        raise SetupError(f"--person: {error}.") from None
    if is_group_chat(account):
        raise SetupError(f"--person: {account} is a group. Name a person's account.")
    return account


def stop_on_signal() -> asyncio.Event:
    stop = asyncio.Event()
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        if number != signal.SIGHUP or signal.getsignal(number) != signal.SIG_IGN:  # nohup
            asyncio.get_running_loop().add_signal_handler(number, stop.set)
    return stop
