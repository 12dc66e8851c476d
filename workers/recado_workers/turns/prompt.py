"""What the model is told. What changes from turn to turn comes last, so that caching works."""

import logging
import math
import time
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from zoneinfo import ZoneInfo

from recado_core.identity.access import Asker
from recado_core.identity.ids import AccountId, TurnId
from recado_core.mailbox import activity
from recado_core.mailbox.messages import Origin
from recado_core.text.catalogue import english_name
from recado_core.text.markdown import shorten
from recado_core.transcript import ChatMessage, Mark, Provenance
from recado_memory import history, recall, trust, words
from recado_memory.errors import RecallDown
from recado_memory.memories import Memories
from recado_memory.memory import provenance_of
from recado_memory.open_indexes import OpenIndexes
from recado_workers.runtime import hooks
from recado_workers.runtime.services import LockedConversation
from recado_workers.turns import toolset
from recado_workers.turns.instructions import abilities, system_prompt
from recado_workers.turns.journal import Turn

log = logging.getLogger(__name__)

_SUMMARY = "<context>\nA summary of this conversation so far:\n"
_RECALL_SECONDS = 2.5  # then the turn goes on without it
_SHORTEST_QUERY = 4
_LATE_SECONDS = 120
_TOOLS_STAY_FOR = 3  # exchanges, after the last that loaded or used them
_SAID_BEFORE = 2


def history_room(locked: LockedConversation) -> int:
    """The characters that the history may take. A turn's own messages take up to half."""
    context = locked.services.models.context_chars()
    return (
        min(locked.settings.history_chars, context // 3)
        if context
        else locked.settings.history_chars
    )


def past_of(prefix: Sequence[ChatMessage]) -> Sequence[ChatMessage]:
    """The history in a prefix, without the instructions or the summary."""
    return prefix[3:] if prefix[1:] and prefix[1].content.startswith(_SUMMARY) else prefix[1:]


@dataclass(frozen=True)
class Prefix:
    """The instructions, the summary and the history."""

    messages: list[ChatMessage]
    provenance: Provenance
    said_before: tuple[str, ...]  # the asker's own last messages


async def prefix(
    locked: LockedConversation, origin: Origin, asker: Asker, without: TurnId | None = None
) -> Prefix:
    instructions = system_prompt(await toolset.refresh_prompt_version(locked))
    if asker.is_owner and origin.chat.private and locked.settings.allowed_directories:
        folders = ", ".join(map(str, locked.settings.allowed_directories))
        instructions += f"\n- You may also use these folders: {folders}"
    instructions += abilities(asker.is_owner and origin.chat.private)
    zone = (
        asker.person.zone(locked.settings)
        if origin.chat.private
        else ZoneInfo(locked.settings.timezone)
    )
    messages, provenance = [ChatMessage(role="system", content=instructions)], Provenance()
    past = await history.past(locked.store, locked.conversation, cut=False)
    speakers: set[AccountId] = set()
    summary = history.Summary.load(past.summary) if past.summary else None
    if summary and (origin.chat.private or _may_see(asker, summary.provenance)):
        told = f"{_SUMMARY}{recall.as_context(summary.text)}\n</context>"
        # With an answer, since some models insist that the two sides take turns.
        messages += [
            ChatMessage(role="user", content=told),
            ChatMessage(role="assistant", content="Understood."),
        ]
        provenance |= summary.provenance
        speakers |= summary.accounts
    exchanges = [history.Exchange.load(stored) for stored in past.recent]
    exchanges = [one for one in exchanges if not (one.retry and one.retry.turn == without)]
    exchanges = [
        one if _may_see(asker, one.provenance) else one.only_what_was_said() for one in exchanges
    ]
    for exchange in history.newest_within(exchanges, history_room(locked)):
        messages += _dated(exchange, zone)
        provenance |= exchange.provenance
        speakers.add(exchange.account)
    if not origin.chat.private and speakers - asker.trusts:
        provenance |= Provenance(marks=frozenset([Mark.UNTRUSTED]))
    in_use = frozenset[str]().union(
        *(one.provenance.families for one in exchanges[-_TOOLS_STAY_FOR:])
    )
    theirs = (one for one in exchanges[-_SAID_BEFORE:] if one.account in asker.person.accounts)
    return Prefix(
        messages, provenance.but(families=in_use), tuple(one.said for one in theirs if one.said)
    )


def _may_see(asker: Asker, provenance: Provenance) -> bool:
    """Say whether all that tools found there is for this person, and no other household's."""
    return provenance.households <= ({asker.home.audience} if asker.home else set())


def _dated(exchange: history.Exchange, zone: ZoneInfo) -> list[ChatMessage]:
    """Put the time before an exchange.

    The stored time keeps the prompt cacheable. A group has one zone for all.
    """
    first, *rest = exchange.messages
    sent = datetime.fromtimestamp(exchange.began_at, zone)
    return [first.but(content=f"[{sent:%a %Y-%m-%d %H:%M %Z}] {first.content}"), *rest]


def shorter_prefixes(turn: Turn) -> list[Sequence[ChatMessage]]:
    """Give shorter histories for a turn that is too long for the model: half, a quarter, then none."""
    whole, past = turn.began.prefix, past_of(turn.began.prefix)
    sizes = [message.size for message in past]
    starts = [n for n, message in enumerate(past) if message.role == "user"]

    def within(share: float) -> Sequence[ChatMessage]:
        start = next((n for n in starts if sum(sizes[n:]) <= sum(sizes) * share), len(past))
        return [*whole[: len(whole) - len(past)], *past[start:]]

    return [within(1 / 2), within(1 / 4), whole[:1]]


async def briefing(
    locked: LockedConversation,
    origin: Origin,
    asker: Asker,
    said: str,
    sent_at: float | None = None,
) -> tuple[str, Provenance]:
    """What the model should know for this turn alone."""
    zone = asker.person.zone(locked.settings)
    name = (origin.chat.private and asker.person.called) or origin.name
    lines = [
        f"Now: {datetime.now(zone):%A %Y-%m-%d %H:%M} ({zone.key}).",
        f"Speaking: {shorten(name, 60)}, on {origin.chat.platform}.",
    ]
    if sent_at and time.time() - sent_at > _LATE_SECONDS:
        sent = datetime.fromtimestamp(sent_at, zone)
        lines.append(f"They sent this earlier, on {sent:%A %Y-%m-%d %H:%M}. Read it as of then.")
    if asker.person.town and origin.chat.private:
        lines.append(f"Their town: {asker.person.town}.")
    if asker.person.language:
        lines.append(f"They chose to be answered in {english_name(asker.person.language)}.")
    lines += [
        f"An earlier request (“{turn.request}”) is waiting for {turn.waiting_for}. Do not redo it."
        for turn in await activity.open_turns(locked.store, origin.audience)
        if turn.waiting_for
        and turn.conversation == locked.conversation
        and turn.origin.account not in asker.person.accounts  # the model is shown their own cards
    ]
    for more in hooks.briefing_lines:
        lines += map(recall.as_context, await more(locked, origin, asker))
    recalled, provenance = await _recalled(locked, origin, asker, said)
    if asker.home:
        shared = frozenset([asker.home.audience])
        provenance |= Provenance(marks=frozenset([Mark.PRIVATE]), households=shared)
    if asker.person.town and origin.chat.private:
        provenance |= Provenance(marks=frozenset([Mark.PRIVATE]))
    return "<context>\n" + "\n".join(lines + recalled) + "\n</context>", provenance


async def _recalled(
    locked: LockedConversation, origin: Origin, asker: Asker, said: str
) -> tuple[list[str], Provenance]:
    memories = Memories.within_reach(locked.services, origin, asker)
    if await memories.is_empty():
        return [], Provenance()
    query = said if len(said) >= _SHORTEST_QUERY and words.content_words(said) else ""
    since = await history.began_at(locked.store, locked.conversation) or math.inf
    try:
        notes, related = await locked.services.get(OpenIndexes).within(
            _RECALL_SECONDS, memories.recall(query, recall.RELATED, locked.conversation, since)
        )
    except RecallDown as error:
        log.warning("Answering without recall: %s", error)
        return ["Your memory cannot be read just now."], Provenance()
    context = locked.services.models.context_chars() or math.inf
    share = min(1, context / 6 / (recall.NOTES_CHARS + recall.PAST_CHARS))
    if origin.chat.private:
        notes, related = (
            trust.in_private(notes, asker.trusts),
            trust.in_private(related, asker.trusts),
        )
    zone = asker.person.zone(locked.settings)
    lines, used = recall.briefing(notes, related, query, zone, share, private=origin.chat.private)
    return lines, provenance_of(used, asker.trusts)
