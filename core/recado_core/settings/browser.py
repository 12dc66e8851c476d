import shutil

from pydantic import Field, SecretStr, field_validator

from recado_core.settings.fields import HttpUrl, Section


class BrowserSettings(Section):
    """The browser and YouTube"""

    browser_path: str | None = None
    """The Chromium or Chrome program. Unset, it is looked for on PATH."""
    browser_cdp_url: SecretStr | None = None
    """A browser on this machine to attach to instead, such as `http://127.0.0.1:9222`."""
    browser_idle_seconds: float = Field(300, gt=0)
    """A page that is unused for this long is closed, and the browser with the last one."""
    youtube_url: HttpUrl = "https://www.youtube.com"
    """Where YouTube is asked for details and transcripts."""

    @field_validator("browser_path")
    @classmethod
    def _check_program(cls, path: str | None) -> str | None:
        if path and not shutil.which(path):
            raise ValueError(f"{path} is not a program. Give the path of Chromium or Chrome")
        return path

    @field_validator("browser_cdp_url")
    @classmethod
    def _check_cdp_url(cls, url: SecretStr | None) -> SecretStr | None:
        if url and not url.get_secret_value().startswith(
            ("http://", "https://", "ws://", "wss://")
        ):
            raise ValueError("must look like http://127.0.0.1:9222")
        return url
