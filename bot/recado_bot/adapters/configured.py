"""The adapters that the settings ask for. A library is imported only if its app is set up."""

import asyncio

from recado_bot.adapters.base import Adapter, App, AppProblem
from recado_bot.adapters.console import ConsoleAdapter
from recado_core.settings import Settings

_CHECK_SECONDS = 20


def configured_adapters(settings: Settings) -> list[App]:
    adapters: list[App] = []
    if settings.telegram_token:
        from recado_bot.adapters.telegram.adapter import TelegramAdapter

        token = settings.telegram_token.get_secret_value()
        adapters.append(TelegramAdapter(token, settings.telegram_api_url))
    if settings.discord_token:
        from recado_bot.adapters.discord.adapter import DiscordAdapter

        adapters.append(DiscordAdapter(settings))
    if "matrix" in settings.platforms:
        from recado_bot.adapters.matrix.adapter import MatrixAdapter

        adapters.append(MatrixAdapter(settings))
    return adapters


def gateway_adapters(settings: Settings) -> list[Adapter]:
    """The apps, and the console's chat."""
    return [*configured_adapters(settings), ConsoleAdapter(settings)]


async def check_apps(settings: Settings) -> dict[str, list[AppProblem]]:
    """What is wrong with each app that is set up, and how to fix it."""

    async def check(app: App) -> tuple[str, list[AppProblem]]:
        try:
            async with asyncio.timeout(_CHECK_SECONDS):
                return app.platform, await app.check()
        except TimeoutError:
            return app.platform, [AppProblem("It did not answer in time.", "Check the network.")]
        finally:
            await app.close()

    return dict(await asyncio.gather(*map(check, configured_adapters(settings))))
