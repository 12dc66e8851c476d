"""Types that several groups of settings share. Each error message says how to fix the value."""

import re
from pathlib import Path
from typing import Annotated
from urllib.parse import urlsplit

from pydantic import AfterValidator, BeforeValidator
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict

_ACCOUNT = re.compile(r"telegram:-?\d+|discord:\d+|matrix:[@!]\S+|terminal:owner")


class Section(BaseSettings):
    """One group of settings. A field's docstring is its entry in docs/settings.md."""

    model_config = SettingsConfigDict(
        env_prefix="RECADO_",
        env_ignore_empty=True,
        protected_namespaces=(),
        defer_build=True,
        frozen=True,
    )


def _split(value: object) -> object:
    if isinstance(value, str):
        return [item.strip() for item in value.split(",") if item.strip()]
    return value


def parse_account(value: str) -> str:
    platform, _, rest = value.strip().partition(":")
    account = f"{platform.lower()}:{rest.strip()}"
    if not _ACCOUNT.fullmatch(account):
        raise ValueError(
            f"“{value}” is not an account. Write the app and the id, as in telegram:1001 "
            "(the bot tells a stranger their id)"
        )
    # 04004 is 4004, which is how its app will name it.
    return (
        account if account.startswith(("matrix", "terminal")) else f"{platform.lower()}:{int(rest)}"
    )


def is_group_chat(account: str) -> bool:
    """Discord's ids do not tell."""
    return account.startswith(("telegram:-", "matrix:!"))


def parse_local_or_hosted(name: str, example: str) -> str:
    if (word := name.strip().lower()) in ("local", "none"):
        return word
    if "/" not in name:
        raise ValueError(f"must be local, none, or a provider and a model, as in {example}")
    return name.strip()


def _http_url(value: str) -> str:
    parts = urlsplit(value.strip())
    if parts.scheme not in ("http", "https") or not parts.hostname or parts.port == 0:
        raise ValueError("must be a URL that starts with http:// or https://")
    return value.strip().rstrip("/")


CommaSeparated = BeforeValidator(_split)
Words = Annotated[list[str], NoDecode, CommaSeparated]
Account = Annotated[str, AfterValidator(parse_account)]
HttpUrl = Annotated[str, AfterValidator(_http_url)]
Folder = Annotated[Path, AfterValidator(lambda path: path.expanduser().resolve())]
