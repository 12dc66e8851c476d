from typing import Annotated

from pydantic import AfterValidator, Field, field_validator
from pydantic_settings import NoDecode

from recado_core.settings.fields import Account, CommaSeparated, Section, parse_account
from recado_core.text.zones import find_zone, nearest_zone

_Allowed = Annotated[str, AfterValidator(lambda v: v if v == "*" else parse_account(v))]


def _machine_zone() -> str:
    import tzlocal

    return find_zone(tzlocal.get_localzone_name() or "UTC") or "UTC"


class AccessSettings(Section):
    """People"""

    owners: Annotated[list[Account], NoDecode, CommaSeparated] = Field(default_factory=list)
    """The owners' accounts, such as `telegram:1001`."""
    allow: Annotated[list[_Allowed], NoDecode, CommaSeparated] = Field(default_factory=list)
    """Members' accounts and group chats, or `*` for anyone."""
    timezone: str = Field(default_factory=_machine_zone)
    """For people who have not set their own. The default is the machine's."""
    max_message_chars: int = Field(32_000, gt=0)
    """The longest message accepted."""
    max_messages_per_minute: int = Field(120, gt=0)
    """Messages accepted from one person in a minute."""
    max_backlog: int = Field(200, gt=0)
    """Messages that may wait in one conversation."""

    @field_validator("timezone")
    @classmethod
    def _check_zone(cls, given: str) -> str:
        if zone := find_zone(given):
            return zone
        raise ValueError(f"“{given}” is not a time zone. Try {nearest_zone(given)}")
