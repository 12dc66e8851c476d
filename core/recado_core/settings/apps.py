import re

from pydantic import SecretStr, field_validator

from recado_core.settings.fields import HttpUrl, Section


class AppSettings(Section):
    """Chat apps"""

    telegram_token: SecretStr | None = None
    """The bot's token, from @BotFather."""
    telegram_api_url: HttpUrl = "https://api.telegram.org"
    """The Bot API's root, without `/bot`."""

    @field_validator("telegram_token")
    @classmethod
    def _check_telegram_token(cls, token: SecretStr | None) -> SecretStr | None:
        if token and not re.fullmatch(r"\d+:[\w-]+", token.get_secret_value(), re.ASCII):
            raise ValueError("is not a bot token. Copy all of it from @BotFather: 123456:ABC…")
        return token

    @property
    def platforms(self) -> list[str]:
        """The apps that are set up."""
        return ["telegram"] if self.telegram_token else []
