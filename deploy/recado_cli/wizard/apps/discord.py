"""Discord."""

import asyncio

from recado_bot.adapters.base import PlatformError
from recado_cli.wizard import prompts
from recado_cli.wizard.apps import AppSetup
from recado_cli.wizard.setup import Setup
from recado_core.errors import SetupError
from recado_core.settings import Settings

_TOKEN = "RECADO_DISCORD_TOKEN"


def _connect(setup: Setup) -> None:
    prompts.say(
        "Open https://discord.com/developers/applications and choose New Application. On its Bot "
        "page, switch on Message Content Intent, then choose Reset Token and copy it."
    )

    def attempt() -> None:
        changes = {_TOKEN: prompts.ask_key("Bot token", setup.get(_TOKEN))}
        with setup.trying(changes) as settings:
            name, link, warning = asyncio.run(_describe(settings))
        setup.save(changes)
        prompts.good(f"Your bot is {name}.")
        if warning:
            prompts.bad(warning)
        prompts.say(f"Add it to a server of yours: {link}", "bold")

    prompts.until_right(attempt)


async def _describe(settings: Settings) -> tuple[str, str, str | None]:
    """The bot's name, its invite link, and what it will miss."""
    from recado_bot.adapters.discord import session

    async with session.new_client(settings) as client:
        try:
            application = await session.sign_in(client, settings)
        except PlatformError as error:
            raise SetupError(f"Cannot sign in: {error}.") from None
        warning = None if session.may_read_content(application) else str(session.NO_CONTENT_INTENT)
        return str(client.user), session.invite_link(application.id), warning


def _invitation(settings: Settings) -> str:
    name, link, _ = asyncio.run(_describe(settings))
    return f"Send {{code}} to {name} in a direct message. To find it, share a server: {link}"


APP = AppSetup(20, "discord", "Discord", _connect, _invitation)
