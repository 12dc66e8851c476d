"""Weighing the signals."""

import logging
import re
from dataclasses import dataclass

from recado_core.identity.ids import AudienceId, ConversationId
from recado_core.mailbox.messages import Origin
from recado_core.oversight.traces import Step
from recado_core.settings.models import TURN_TIERS, Tier
from recado_core.storage.declared import Backup, Because, Data, Exporting, Moving, Rows
from recado_core.storage.store import Batch, Store
from recado_core.transcript import ChatMessage
from recado_workers.llm.call import Completion, ModelCall
from recado_workers.llm.errors import ModelError
from recado_workers.llm.routing import signals
from recado_workers.llm.routing.classifier import Classifier
from recado_workers.runtime.services import Services

log = logging.getLogger(__name__)

_PINNED = "tiers:pinned"
_RECENT_SECONDS = 600
_TRIAGE = """\
Sort the message into one class, and answer with that one word.
quick: small talk, or a short fact. standard: an everyday errand, search or piece of writing.
complex: analysis, comparison or planning in many steps. code: programming or system administration."""


@dataclass(frozen=True)
class Route:
    tier: Tier
    signal: str  # which one decided
    paid: Completion | None = None

    def as_step(self) -> Step:
        title = f"{self.tier}, by {self.signal}"
        return (
            self.paid.as_step("routing", title) if self.paid else Step(kind="routing", title=title)
        )


async def pinned(store: Store, audience: AudienceId) -> Tier | None:
    tier = await store.redis.hget(_PINNED, audience)
    return Tier(tier) if tier else None


def pin(batch: Batch, audience: AudienceId, tier: Tier | None) -> None:
    batch.add(*(("HSET", _PINNED, audience, tier) if tier else ("HDEL", _PINNED, audience)))


def remember(batch: Batch, conversation: ConversationId, tier: Tier) -> None:
    batch.add("SET", f"tiers:recent:{conversation}", tier, "EX", _RECENT_SECONDS)


async def route(services: Services, origin: Origin, said: str, message: str) -> Route:
    """Choose a turn's model.

    `said` is the person's own words, and `message` all that the model will read of it.
    """
    if tier := await pinned(services.store, origin.audience):
        return Route(tier, "binding")
    if tier := signals.by_rules(services.settings.routing_rules, said):
        return Route(tier, "keyword rule")
    stored = await services.store.redis.get(f"tiers:recent:{origin.conversation}")
    following = signals.by_conversation(said, Tier(stored) if stored else None)
    guess = await services.get(Classifier).tier_of(said)
    votes = {
        "metadata": signals.by_metadata(message, in_hard_work=following is not None),
        "conversation": following,
        # A few words that follow hard work look like small talk when they are read alone.
        "local classifier": None if following and guess is Tier.QUICK else guess,
    }
    cast = [Route(tier, signal) for signal, tier in votes.items() if tier]
    settings = await services.models.refresh()
    if len({settings.model_for(vote.tier) for vote in cast}) == 1:
        return cast[0]
    return await _triage(
        services, origin, said, cast[0] if cast else Route(Tier.STANDARD, "default")
    )


async def _triage(services: Services, origin: Origin, said: str, otherwise: Route) -> Route:
    messages = [
        ChatMessage(role="system", content=_TRIAGE),
        ChatMessage(role="user", content=said[:2000] or "(a file)"),
    ]
    try:
        paid = await services.models.complete(ModelCall(origin, "triage", messages, max_tokens=256))
    except ModelError as error:
        log.info("Triage failed (%s), so the turn goes to %s", error, otherwise.tier)
        return otherwise
    named = re.search("|".join(TURN_TIERS), paid.message.content.lower())
    if named is None:
        return Route(otherwise.tier, otherwise.signal, paid)
    return Route(Tier(named[0]), "paid classifier", paid)


async def _link(move: Moving) -> None:
    if tier := await pinned(move.store, move.source):
        move.batch.add("HSETNX", _PINNED, move.target, tier)
        pin(move.batch, move.source, None)


async def _unlink(move: Moving) -> None:
    """Copy the choice of model on an unlink. Both keep it, as they keep their time zone."""
    pin(move.batch, move.target, await pinned(move.store, move.source))


async def _export(event: Exporting) -> Rows:
    return [{"tier": tier}] if (tier := await pinned(event.store, event.audience)) else []


DATA = Data(
    name="pinned tier",
    keys=(_PINNED, "tiers:recent:*"),
    forget=Because("It is a setting."),
    link=_link,
    unlink=_unlink,
    export=_export,
    retention=Because("It is kept until it is changed."),
    backup=Backup.ALWAYS,
)
