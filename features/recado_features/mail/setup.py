"""The first owner's mailbox. The first set-up does not ask, since /connect does the same."""

import asyncio

from recado_cli.wizard import prompts
from recado_cli.wizard.setup import Changes, Setup
from recado_cli.wizard.steps import SetupStep
from recado_core.errors import SetupError
from recado_core.process.resources import Resources
from recado_core.settings import Settings
from recado_core.text.catalogue import label
from recado_features.accounts import first_owner
from recado_features.accounts.addresses import mail_address
from recado_features.accounts.connection import ConnectionKind

_NAMES = [f"RECADO_MAIL_{name}" for name in ("ADDRESS", "PASSWORD", "IMAP_URL", "SMTP_URL")]


def _ask(setup: Setup) -> Changes:
    if not (given := prompts.ask("Your mail address, or Enter for none", "")):
        return dict.fromkeys(_NAMES)
    try:
        address = mail_address(given)
    except ValueError as error:
        raise SetupError(f"That {error}.") from None
    imap, smtp = (setup.get(name) for name in _NAMES[2:])
    provider = "other"
    if not (imap and smtp and address == setup.get(_NAMES[0])):
        provider, imap, smtp = asyncio.run(_servers(setup.settings, address))
    prompts.say(label(f"connect_help_{provider}", "en"))
    password = prompts.ask_secret("Password")
    if provider in ("gmail", "yahoo"):  # they show it in groups
        password = "".join(password.split())
    if provider == "other":
        imap = prompts.ask("IMAP server, as imaps://host", imap)
        smtp = prompts.ask("SMTP server, as smtp://host or smtps://host", smtp)
    return dict(zip(_NAMES, (address, password, imap, smtp), strict=True))


async def _servers(settings: Settings, address: str) -> tuple[str, str | None, str | None]:
    from recado_features.accounts import discovery
    from recado_features.accounts.access import NotWorking

    async with Resources(settings) as resources:
        try:
            found = await discovery.find(resources, address)
        except NotWorking:
            return "other", None, None
    if found.outlook:
        raise SetupError("Outlook takes no password. Send /connect in the chat to sign in to it.")
    return found.name, found.imap, found.smtp


STEP = SetupStep(
    110,
    "Mail",
    lambda setup: first_owner.connect(setup, ConnectionKind.MAIL, lambda: _ask(setup)),
    lambda setup: setup.get(_NAMES[0]),
    "not connected",
    at_first=lambda _: False,
)
