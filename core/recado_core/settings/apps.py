import re

from pydantic import SecretStr, ValidationInfo, field_validator

from recado_core.settings.fields import HttpUrl, Section


class AppSettings(Section):
    """Chat apps"""

    discord_token: SecretStr | None = None
    """The bot's token, from the Bot page of Discord's developer portal."""
    discord_api_url: HttpUrl = "https://discord.com/api/v10"
    """Discord's API, or a proxy for it."""
    matrix_homeserver: str | None = None
    """The URL of the homeserver's client API, such as `https://matrix.example.org`."""
    matrix_user: str | None = None
    """The bot's account, such as `@recado:example.org`."""
    matrix_password: SecretStr | None = None
    """Its password. Recado signs in once, and keeps that device."""
    matrix_access_token: SecretStr | None = None
    """In place of a password: a token from a sign-in that no other client has used."""
    matrix_encryption: bool = True
    """End-to-end encryption. With it off, the bot neither reads nor writes in encrypted rooms."""
    telegram_token: SecretStr | None = None
    """The bot's token, from @BotFather."""
    telegram_api_url: HttpUrl = "https://api.telegram.org"
    """The Bot API's root, without `/bot`."""

    @field_validator("telegram_token")
    @classmethod
    def _check_telegram_token(
        cls, token: SecretStr | None, above: ValidationInfo
    ) -> SecretStr | None:
        if above.data.get("discord_token") or above.data.get("matrix_homeserver"):
            return token  # those apps must still start, and Telegram's health names the fault
        if token and not re.fullmatch(r"\d+:[\w-]+", token.get_secret_value(), re.ASCII):
            raise ValueError("is not a bot token. Copy all of it from @BotFather: 123456:ABC…")
        return token

    @property
    def platforms(self) -> list[str]:
        """The apps that are set up, even if only in part."""
        given = {
            "telegram": self.telegram_token,
            "discord": self.discord_token,
            "matrix": self.matrix_homeserver or self.matrix_user or self.matrix_access_token,
        }
        return [platform for platform, setting in given.items() if setting]
