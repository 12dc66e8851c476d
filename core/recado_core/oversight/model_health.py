"""How calls to the models have gone lately, and whether a budget has stopped them.

It keeps our own words for each failure. A provider's may quote the request, so they go in the trace.
"""

import functools
import time
from dataclasses import dataclass
from typing import NamedTuple

from pydantic import Field

from recado_core.identity.ids import AudienceId
from recado_core.oversight import chosen_model
from recado_core.settings import Settings
from recado_core.settings.models import TURN_TIERS, Tier
from recado_core.spending import ledger, limits
from recado_core.spending.budget import STOP_AT
from recado_core.spending.ledger import EVERYONE, Period, dollars
from recado_core.spending.limits import Limit
from recado_core.storage.capped import CappedList
from recado_core.storage.declared import Backup, wordless
from recado_core.storage.records import Record
from recado_core.storage.store import Store
from recado_core.text.catalogue import Phrase

_ANSWERED = "models:answered"
_FAILING = "models:failing"  # model -> the Failure of its last call
_STOPPED = "models:stopped"  # "period audience" -> the day or month, and the limit that stopped it
_IN_A_ROW = 3  # a failure that may be one request's fault counts once there are this many
_WHY = {
    "model_key_refused": Phrase("cause_model_key"),
    "model_no_credit": Phrase("cause_model_credit"),
    "model_not_found": Phrase("cause_model_unknown"),
    "model_rate_limited": Phrase("cause_model_limited"),
    "model_unreachable": Phrase("cause_model_unreachable"),
    "model_silent": Phrase("cause_model_silent"),
    "model_no_tools": "it cannot use tools",
    "model_declined": "its provider declined a request",
    "model_context_full": "a conversation was too long for it",
    "model_blind": "it cannot see pictures",
    "empty_answer": "its answers were empty",
    "model_garbled": "its replies came out broken",
    "model_wrote_a_call": "it described an action instead of doing it",
    "engine_missing": "its program is not installed",
    "engine_signed_out": "it is not signed in",
}
_ABOUT_THE_REQUEST = ("model_declined", "model_context_full", "model_blind")


class ModelFailure(Record):
    model: str
    kind: str
    outage: bool = False
    in_a_row: int = 1
    at: float = Field(default_factory=time.time)

    @property
    def why(self) -> str:
        return _WHY.get(self.kind, Phrase("cause_model_rejected"))


FAILURES = CappedList("models:failures", ModelFailure, 10, 7 * 86_400)


@dataclass(frozen=True)
class ModelState:
    name: str
    answered: bool  # since a worker last started
    failure: ModelFailure | None


class Trouble(NamedTuple):
    what: str
    stops: bool  # otherwise people still get answers


async def note_answer(store: Store, model: str, paid_under: list[Limit]) -> None:
    """Note that a model answered. While all is well this changes nothing, and so costs no fsync."""
    together = store.redis.pipeline(transaction=False)
    together.sadd(_ANSWERED, model).hdel(_FAILING, model)
    for limit in paid_under:
        together.hdel(_STOPPED, f"{limit.period} {limit.audience}")
    await together.execute()


async def note_failure(store: Store, model: str, kind: str, *, outage: bool) -> None:
    batch, before = store.batch(), await store.redis.hget(_FAILING, model)
    count = ModelFailure.load(before).in_a_row + 1 if before else 1
    failure = ModelFailure(model=model, kind=kind, outage=outage, in_a_row=count)
    FAILURES.push(batch, failure)
    if kind not in _ABOUT_THE_REQUEST:
        batch.add("HSET", _FAILING, model, failure.dump())
    await batch.commit()


async def start_afresh(store: Store) -> None:
    """A worker that starts may have another key, so nothing is known until it has tried."""
    await store.redis.delete(_ANSWERED, _FAILING)


def _stop(settings: Settings, limit: Limit) -> str:
    """Describe a budget's stop.

    It no longer matches once the period is over, or the limit has been changed.
    """
    return f"{limit.period.name_of(ledger.today(settings))} {limit.usd:g}"


async def note_stop(store: Store, settings: Settings, limit: Limit) -> None:
    await store.redis.hset(_STOPPED, f"{limit.period} {limit.audience}", _stop(settings, limit))


async def states(store: Store, settings: Settings) -> list[ModelState]:
    """Give the state of each model that the settings name."""
    settings = await chosen_model.applied(store, settings)
    named = [*map(settings.model_for, Tier), settings.model_vision]
    answered, stored = await store.redis.smembers(_ANSWERED), await store.redis.hgetall(_FAILING)
    last = {model: ModelFailure.load(one) for model, one in stored.items()}
    failing = {model: one for model, one in last.items() if one.outage or one.in_a_row >= _IN_A_ROW}
    return [
        ModelState(name, name in answered, failing.get(name))
        for name in dict.fromkeys([*named, *settings.fallback_models])
        if name
    ]


async def has_stopped(store: Store, settings: Settings, limit: Limit) -> bool:
    """A call is refused for what it might cost, so that can be before the money is spent."""
    noted = await store.redis.hget(_STOPPED, f"{limit.period} {limit.audience}")
    spent = await ledger.spent(store, limit.period, ledger.today(settings), limit.audience)
    return noted == _stop(settings, limit) or (spent > 0 and spent >= limit.usd * STOP_AT)


async def troubles(store: Store, settings: Settings) -> dict[str, Trouble]:
    """Give what is wrong, by the part of Recado's health that it belongs to.

    None names a person.
    """
    found = {
        "model": await _with_models(store, settings),
        "budget": await _with_budget(store, settings) or await _with_own_budgets(store, settings),
    }
    return {part: trouble for part, trouble in found.items() if trouble}


async def _with_models(store: Store, settings: Settings) -> Trouble | None:
    failing = {one.name: one.failure for one in await states(store, settings) if one.failure}
    if not failing:
        return None
    settings = await chosen_model.applied(store, settings)
    needed = any(settings.model_for(tier) in failing for tier in TURN_TIERS)
    spare = next((name for name in settings.fallback_models if name not in failing), None)
    each = [Phrase("cause_failing", value=name, cause=one.why) for name, one in failing.items()]
    what = functools.reduce(lambda a, b: Phrase("cause_both", cause=a, second_cause=b), each)
    return Trouble(
        Phrase("cause_stands_in", cause=what, value=spare) if spare else what, needed and not spare
    )


async def _with_budget(store: Store, settings: Settings) -> Trouble | None:
    found = None
    for limit in await limits.limits_on(store, settings, EVERYONE, owner=True):
        budget = Phrase(f"cause_budget_of_{limit.period}", value=dollars(limit.usd))
        if await has_stopped(store, settings, limit):
            return Trouble(Phrase("cause_budget_stopped", cause=budget), True)
        if await ledger.spent(store, limit.period, ledger.today(settings)) >= limit.usd > 0:
            found = Trouble(Phrase("cause_budget_spent", cause=budget), False)
    return found


async def _with_own_budgets(store: Store, settings: Settings) -> Trouble | None:
    for field, noted in (await store.redis.hgetall(_STOPPED)).items():
        period, audience = Period(field.split()[0]), AudienceId(field.split()[1])
        for limit in await limits.limits_on(store, settings, audience, owner=False):
            same = (limit.period, limit.audience) == (period, audience)
            if same and noted == _stop(settings, limit):
                return Trouble(Phrase("cause_own_budget"), False)
    return None


DATA = wordless(
    "the models' health", "models:*", lasts="until a call works again", backup=Backup.NEVER
)
