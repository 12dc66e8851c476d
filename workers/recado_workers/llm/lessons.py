"""What a model has shown that it needs, so that the next call need not fail to find it out."""

from recado_core.storage.declared import wordless
from recado_core.storage.records import Record
from recado_core.storage.store import Store

_KEPT_SECONDS = 6 * 3600  # a guess may be wrong, and a server may be mended


class Lessons(Record):
    blind: bool = False  # it said so
    refused_pictures: tuple[str, ...] = ()  # a call worked once these were left out
    plain: bool = False  # a call worked once thinking was left out
    too_long_bytes: int | None = None  # the smallest prompt that it would not take
    shortening_helped: bool = False  # against an error that was not recognised
    output_tokens: int | None = None
    request_tokens: int | None = None  # a limit on the prompt and the longest reply together
    begins_in_thought: bool = False


async def of(store: Store, model: str) -> Lessons:
    stored = await store.redis.get(f"model-lessons:{model}")
    return Lessons.load(stored) if stored else Lessons()


async def save(store: Store, model: str, lessons: Lessons) -> None:
    await store.redis.set(f"model-lessons:{model}", lessons.dump(), ex=_KEPT_SECONDS)


DATA = wordless("what models need", "model-lessons:*", lasts="six hours")
