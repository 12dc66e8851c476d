from typing import Literal
from urllib.parse import urlsplit

from pydantic import Field, SecretStr, field_validator

from recado_core.settings.fields import HttpUrl, Section


class ConsoleSettings(Section):
    """The console"""

    console_host: str = "127.0.0.1"
    """The address that the console and `/healthz` listen on."""
    console_port: int = Field(4111, ge=1, le=65535)
    """Their port."""
    console_url: HttpUrl | None = None
    """The console's address behind a proxy, such as `https://example.org/recado`."""
    admin_token: SecretStr | None = None
    """Signs in to the console, and is the bearer token for its API and `/metrics`."""
    console_shows: Literal["own", "groups", "all"] = "own"
    """Whose content the console shows: the first owner's `own`, the `groups`' too, or `all`."""
    console_editor: Literal["open", "instructions", "locked"] = "open"
    """What the editor may change: everything (`open`), only the `instructions`, or nothing
    (`locked`)."""

    @field_validator("console_url")
    @classmethod
    def _check_console_url(cls, url: str | None) -> str | None:
        if url and (not url.isascii() or set(url) & set("?#@;% ")):
            raise ValueError("must be a plain address, such as https://example.org/recado")
        return url

    @property
    def console_address(self) -> str:
        """Give where a browser finds the console, with no slash at the end."""
        host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(self.console_host, self.console_host)
        host = f"[{host}]" if ":" in host else host
        return self.console_url or f"http://{host}:{self.console_port}"

    @property
    def console_prefix(self) -> str:
        return urlsplit(self.console_url or "").path
