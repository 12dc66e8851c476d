"""Resting a model that fails, for all workers."""

from collections.abc import Sequence

from recado_core.identity import owners
from recado_core.process.resources import Resources
from recado_core.storage.declared import wordless
from recado_core.storage.store import Conflict, Store
from recado_core.text.catalogue import text
from recado_workers.llm.errors import ModelError

REST_SECONDS = 60
_LOCKED_OUT_SECONDS = 600
_TRANSIENT = ("model_rate_limited", "model_unreachable", "model_silent")
LOCKED_OUT = (
    "model_key_refused",
    "model_no_credit",
    "model_not_found",
    "model_no_tools",
    "engine_missing",
    "engine_signed_out",
)


async def resting(store: Store, models: Sequence[str]) -> dict[str, str]:
    """Why each of these that is resting failed."""
    kinds = await store.redis.mget([f"resting:{model}" for model in models])
    return {model: kind for model, kind in zip(models, kinds, strict=True) if kind}


def is_an_outage(error: ModelError) -> bool:
    """Others are about one request, and say nothing of the next."""
    return error.kind in (*_TRANSIENT, *LOCKED_OUT)


async def rest(store: Store, model: str, error: ModelError) -> None:
    seconds = REST_SECONDS if error.kind in _TRANSIENT else _LOCKED_OUT_SECONDS
    await store.redis.set(f"resting:{model}", error.kind, ex=seconds)


async def recovered(store: Store, model: str) -> None:
    await store.redis.delete(f"resting:{model}", f"told:locked-out:{model}")


async def is_locked_out(store: Store, model: str) -> bool:
    """Say whether a model is locked out: from when the owners are told of it, until a call works
    again.
    """
    return bool(await store.redis.exists(f"told:locked-out:{model}"))


async def tell_owners_once(resources: Resources, about: str, key: str, /, **values: object) -> bool:
    batch = resources.store.batch()
    batch.require("EXISTS", f"told:{about}", equals=0)
    batch.add("SET", f"told:{about}", 1)
    await owners.tell(batch, resources.settings, lambda language: text(key, language, **values))
    try:
        await batch.commit()
    except Conflict:
        return False
    return True


DATA = wordless("outages", "resting:*", "told:*", lasts="until the model works again")
