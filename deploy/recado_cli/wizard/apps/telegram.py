"""Telegram."""

import httpx

from recado_cli.wizard import prompts
from recado_cli.wizard.apps import AppSetup
from recado_cli.wizard.setup import Setup
from recado_core.errors import SetupError
from recado_core.settings import Settings

_TOKEN = "RECADO_TELEGRAM_TOKEN"


def _connect(setup: Setup) -> None:
    prompts.say("Open https://t.me/BotFather, send /newbot, and copy the token that it gives you.")

    def attempt() -> None:
        changes = {_TOKEN: prompts.ask_key("Bot token", setup.get(_TOKEN))}
        with setup.trying(changes) as settings:
            name = _bot_name(settings)
        setup.save(changes)
        prompts.good(f"Your bot is @{name}.")

    prompts.until_right(attempt)


def _bot_name(settings: Settings) -> str:
    assert settings.telegram_token is not None
    url = f"{settings.telegram_api_url}/bot{settings.telegram_token.get_secret_value()}/getMe"
    try:
        response = httpx.get(url, timeout=15)
        if response.status_code in (401, 404):
            raise SetupError("Telegram refused that token. Copy all of it from @BotFather.")
        return str(response.raise_for_status().json()["result"]["username"])
    except (httpx.HTTPError, ValueError, KeyError) as error:  # its text would hold the token
        problem = f"Telegram did not answer at {settings.telegram_api_url}"
        raise SetupError(f"{problem} ({type(error).__name__}). Try again.") from None


def _invitation(settings: Settings) -> str:
    name = _bot_name(settings)
    return f"Send {{code}} to @{name}, or open https://t.me/{name}?start={{code}} and press Start."


APP = AppSetup(10, "telegram", "Telegram", _connect, _invitation)
