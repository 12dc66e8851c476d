"""The first owner's mailbox. The first set-up does not ask, since /connect does the same."""

import asyncio

from recado_cli.wizard import prompts
from recado_cli.wizard.setup import Changes, Setup
from recado_cli.wizard.steps import SetupStep
from recado_core.errors import SetupError
from recado_core.process.resources import Resources
from recado_core.settings import Settings
from recado_features.accounts import first_owner, providers
from recado_features.accounts.addresses import mail_address
from recado_features.accounts.connection import ConnectionKind
from recado_features.accounts.providers import Provider

_NAMES = [f"RECADO_MAIL_{name}" for name in ("ADDRESS", "PASSWORD", "IMAP_URL", "SMTP_URL")]


def _ask(setup: Setup) -> Changes:
    if not (given := prompts.ask("Your mail address, or Enter for none", "")):
        return dict.fromkeys(_NAMES)
    try:
        address = mail_address(given)
    except ValueError as error:
        raise SetupError(f"That {error}.") from None
    imap, smtp = (setup.get(name) for name in _NAMES[2:])
    provider = Provider(imap=imap or "", smtp=smtp or "")
    if not (imap and smtp and address == setup.get(_NAMES[0])):
        provider = asyncio.run(_provider(setup.settings, address))
    prompts.say(providers.preparation(provider, "en").replace("\\", ""))
    password = provider.password_from(prompts.ask_secret("Password"))
    imap, smtp = provider.imap, provider.smtp
    if provider.name == "other":
        imap = prompts.ask("IMAP server, as imaps://host", imap or None)
        smtp = prompts.ask("SMTP server, as smtp://host or smtps://host", smtp or None)
    return dict(zip(_NAMES, (address, password, imap, smtp), strict=True))


async def _provider(settings: Settings, address: str) -> Provider:
    from recado_features.accounts import discovery
    from recado_features.accounts.access import NotWorking

    async with Resources(settings) as resources:
        try:
            found = await discovery.find(resources, address)
        except NotWorking:
            return Provider(imap="", smtp="")
    if found.outlook:
        raise SetupError("Outlook takes no password. Send /connect in the chat to sign in to it.")
    return found


STEP = SetupStep(
    110,
    "Mail",
    lambda setup: first_owner.connect(setup, ConnectionKind.MAIL, lambda: _ask(setup)),
    lambda setup: setup.get(_NAMES[0]),
    "not connected",
    at_first=lambda _: False,
)
