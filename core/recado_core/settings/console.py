from pydantic import Field

from recado_core.settings.fields import Section


class ConsoleSettings(Section):
    """The console"""

    console_host: str = "127.0.0.1"
    """The address that the console and `/healthz` listen on."""
    console_port: int = Field(4111, ge=1, le=65535)
    """Their port."""
