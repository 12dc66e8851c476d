"""The model that an owner chose in a chat, in place of RECADO_MODEL."""

from recado_core.settings import Settings
from recado_core.storage.declared import wordless
from recado_core.storage.records import Record
from recado_core.storage.store import Batch, Store

_KEY = "chosen-model"


class ChosenModel(Record):
    name: str
    instead_of: str | None  # once the settings name another model, theirs is the later choice


async def get(store: Store, settings: Settings) -> str | None:
    stored = await store.redis.get(_KEY)
    chosen = ChosenModel.load(stored) if stored else None
    return chosen.name if chosen and chosen.instead_of == settings.model else None


def put(batch: Batch, settings: Settings, name: str | None) -> None:
    """Choose a model, or with None go back to the settings' own."""
    if name is None:
        batch.add("DEL", _KEY)
    else:
        batch.add("SET", _KEY, ChosenModel(name=name, instead_of=settings.model).dump())


async def applied(store: Store, settings: Settings) -> Settings:
    """Give the settings with the chosen model in each tier that has none of its own.

    `model` stays, because the endpoint and the key are for its provider and no other.
    """
    if (name := await get(store, settings)) is None:
        return settings
    return settings.model_copy(update={f"model_{tier}": name for tier in settings.default_tiers})


DATA = wordless("the chosen model", _KEY, lasts="until it is changed")
