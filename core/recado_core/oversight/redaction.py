"""Keeping secrets out of text that others will read."""

import os
import re
from collections.abc import Iterable
from urllib.parse import urlsplit

from pydantic import SecretStr

from recado_core.settings import Settings

_SECRET_NAME = re.compile(r"(KEY|TOKEN|SECRET|PASSWORD)$")
_SHORTEST_SECRET = 8  # anything shorter, such as "ollama", would match ordinary words
_SHORTEST_PIECE = 3


class Redactor:
    """Replaces the secrets in the settings and the environment."""

    def __init__(self, settings: Settings) -> None:
        known = {v.get_secret_value() for _, v in settings if isinstance(v, SecretStr)}
        known |= {value for name, value in os.environ.items() if _SECRET_NAME.search(name)}
        known |= {urlsplit(settings.store_url).password or ""}
        if settings.telegram_token:
            # URLs escape the colon, so the whole token would not match there.
            known.add(settings.telegram_token.get_secret_value().partition(":")[2])
        self._secrets: list[str] = []
        self.add(known)

    def add(self, secrets: Iterable[str]) -> None:
        usable = {secret for secret in secrets if len(secret) >= _SHORTEST_SECRET}
        self._secrets = sorted({*self._secrets, *usable}, key=len, reverse=True)

    def at_a_cut(self, before: str, after: str) -> tuple[str, str]:
        """Redact a text whose middle was never kept, with the ends of a secret at the gap."""
        before, after = self(before), self(after)
        for secret in self._secrets:
            for length in range(len(secret) - 1, _SHORTEST_PIECE - 1, -1):
                before = before.removesuffix(secret[:length])
                after = after.removeprefix(secret[-length:])
        return before, after

    def __call__(self, text: str) -> str:
        for secret in self._secrets:
            text = text.replace(secret, "[secret]")
        return text
