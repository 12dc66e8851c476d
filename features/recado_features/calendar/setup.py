"""The first owner's calendar."""

from urllib.parse import urlsplit

from recado_cli.wizard import prompts
from recado_cli.wizard.setup import Changes
from recado_cli.wizard.steps import SetupStep
from recado_features.accounts import first_owner
from recado_features.accounts.connection import ConnectionKind

_NAMES = [f"RECADO_CALENDAR_{name}" for name in ("URL", "USER", "PASSWORD")]


def _ask() -> Changes:
    prompts.say("Give a CalDAV server, or a calendar's secret iCal address, which is read-only.")
    if not (url := prompts.ask("Its URL, or Enter for none", "")):
        return dict.fromkeys(_NAMES)
    user = prompts.ask("User name, or Enter for an iCal address", "")
    password = prompts.ask_secret("Password") if user else None
    return dict(zip(_NAMES, (url, user or None, password), strict=True))


STEP = SetupStep(
    120,
    "Calendar",
    lambda setup: first_owner.connect(setup, ConnectionKind.CALENDAR, _ask),
    lambda setup: urlsplit(setup.get(_NAMES[0]) or "").hostname,
    "not connected",
    at_first=lambda _: False,
)
