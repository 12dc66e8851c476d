"""The adapters that the settings ask for. A library is imported only if its app is set up."""

from recado_bot.adapters.base import Adapter
from recado_core.settings import Settings


def configured_adapters(settings: Settings) -> list[Adapter]:
    adapters: list[Adapter] = []
    if settings.telegram_token:
        from recado_bot.adapters.telegram.adapter import TelegramAdapter

        token = settings.telegram_token.get_secret_value()
        adapters.append(TelegramAdapter(token, settings.telegram_api_url))
    return adapters
