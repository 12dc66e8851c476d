"""Prompt versions: the instructions and tools as an owner has edited them, one version after another."""

import functools
import time

from pydantic import Field

from recado_core.mailbox.messages import Origin
from recado_core.oversight import audit
from recado_core.storage.declared import wordless
from recado_core.storage.records import Record, Text
from recado_core.storage.store import Batch, Store

KEPT = 50
_PUBLISHED = "editions:published"
_DRAFT = "editions:draft"
_ARCHIVED = "editions:archived"  # newest first


class PromptVersion(Record):
    """A version of the instructions and the tools' descriptions.

    It holds only what was changed, so the rest follows Recado's upgrades.
    """

    number: int = 0  # 0 is the built-in one; a draft has none yet
    instructions: Text | None = None
    disabled: tuple[str, ...] = ()  # tools
    descriptions: dict[str, Text] = Field(default_factory=dict)  # by tool
    note: Text = ""
    at: float = 0

    def with_tools_of(self, other: "PromptVersion") -> "PromptVersion":
        return self.but(disabled=other.disabled, descriptions=other.descriptions)


@functools.lru_cache(maxsize=2)
def _load(stored: str | None) -> PromptVersion:
    return PromptVersion.load(stored) if stored else PromptVersion()


async def published(store: Store) -> PromptVersion:
    return _load(await store.redis.get(_PUBLISHED))


async def on_trial(store: Store) -> PromptVersion:
    """The draft if there is one, and otherwise what is published."""
    drafted, current = await store.redis.mget(_DRAFT, _PUBLISHED)
    return _load(drafted or current)


async def to_replace(batch: Batch) -> PromptVersion:
    """What `on_trial` gives. `batch` is refused if another is saved or published meanwhile."""
    drafted, current = await batch.store.redis.mget(_DRAFT, _PUBLISHED)
    batch.require("GET", _DRAFT, equals=drafted)
    batch.require("GET", _PUBLISHED, equals=current)
    return _load(drafted or current)


async def draft(store: Store) -> PromptVersion | None:
    stored = await store.redis.get(_DRAFT)
    return PromptVersion.load(stored) if stored else None


async def archived(store: Store) -> list[PromptVersion]:
    """List the earlier versions, newest first.

    The built-in one is last, once another has been published.
    """
    found = [PromptVersion.load(stored) for stored in await store.redis.lrange(_ARCHIVED, 0, -1)]
    return [*found, PromptVersion()] if await store.redis.exists(_PUBLISHED) else []


def save_draft(batch: Batch, by: Origin, version: PromptVersion) -> None:
    batch.add("SET", _DRAFT, version.but(number=0, at=time.time()).dump())
    audit.note(batch, by, "settings", "draft saved", version.note)


def discard_draft(batch: Batch) -> None:
    batch.add("DEL", _DRAFT)


async def publish(batch: Batch, by: Origin, version: PromptVersion) -> PromptVersion:
    """Publish a version under the next number.

    `batch` is refused if another is published meanwhile.
    """
    stored = await batch.store.redis.get(_PUBLISHED)
    version = version.but(number=_load(stored).number + 1, at=time.time())
    batch.require("GET", _PUBLISHED, equals=stored)
    batch.add("SET", _PUBLISHED, version.dump())
    if stored:
        batch.add("LPUSH", _ARCHIVED, stored)
        batch.add("LTRIM", _ARCHIVED, 0, KEPT - 1)
    audit.note(batch, by, "settings", f"version {version.number} published", version.note)
    return version


DATA = wordless("the owner's prompts", "editions:*", lasts=f"until {KEPT} newer ones are published")
