"""Turning messages in the inbox into what the model reads."""

import asyncio
import itertools
import time
from collections.abc import Callable, Coroutine, Sequence
from datetime import datetime
from functools import partial
from zoneinfo import ZoneInfo

from recado_core.identity import people
from recado_core.mailbox import activity, discussion, downloads, inbox, outbox
from recado_core.mailbox.downloads import Fetched
from recado_core.mailbox.inbox import Item, Said
from recado_core.mailbox.messages import Origin, Preview, Quote
from recado_core.oversight import deeds
from recado_core.oversight.traces import Step
from recado_core.storage.store import Batch
from recado_core.text import urls
from recado_core.text.markdown import shorten
from recado_core.transcript import ChatMessage, Mark, Provenance
from recado_memory import history
from recado_memory.trimming import clip
from recado_tools.gates.rule_of_two import found_in
from recado_workers.runtime.services import LockedConversation
from recado_workers.turns.attachments import OpenedFile, open_file, unopened
from recado_workers.turns.entries import Entry, Heard, Traced
from recado_workers.turns.journal import Turn
from recado_workers.turns.stopping import Stopped, unless_stopped

_LONGEST_QUOTE = 4200
_LONGEST_FORWARD = 33_000  # all of the longest message that an app carries
_TYPING_SECONDS = 3
_LONGEST_WAIT = 15  # for the end of one thought
_MOST_FILES = 20  # in one turn's message; those after it wait for the next step


async def hear(
    locked: LockedConversation, batch: Batch, origin: Origin, items: Sequence[Item]
) -> Heard | None:
    """Take the messages at the head of the inbox that belong in one turn with `origin`.

    None if there are none, or while one of their files is still on its way.
    """
    stopped_until = await activity.stopped_until(locked.store, origin)

    def belongs(item: Item) -> bool:
        return (
            isinstance(item, Said)
            and (item.origin.chat, item.origin.person) == (origin.chat, origin.person)
            and (item.origin.at <= stopped_until) == (origin.at <= stopped_until)
        )

    items = await _with_the_rest(locked, items, belongs)
    zone = await _zone(locked, origin, items)
    taken: list[tuple[Said, list[Fetched]]] = []
    size = count = 0
    for said in itertools.takewhile(belongs, items):
        assert isinstance(said, Said)
        if size > locked.settings.max_message_chars or count >= _MOST_FILES:
            break
        if (files := await downloads.results(locked.store, said.attachments)) is None:
            return None
        taken.append((said, files))
        size, count = size + len(_wording(said, (), zone)), count + len(files)
    if not (messages := [said for said, _ in taken]):
        return None
    opened = [await _open_all(locked, batch, said, files) for said, files in taken]
    current = _as_edited(messages)
    parts = [part for part in map(partial(_wording, zone=zone), current, opened) if part]
    everything = [file for files in opened for file in files]
    attachments = [attachment for said in messages for attachment in said.attachments]
    inbox.consume(batch, locked.conversation, len(messages))
    downloads.forget(batch, attachments)
    # Messages that join a turn bring only what was said since it began.
    since = 0 if messages[0].origin == origin else origin.at
    overheard = [] if origin.chat.private else await _overheard(locked, messages[-1].origin, since)
    if overheard:
        parts.insert(0, "\n".join(["[Said in the group meanwhile, not to you:]", *overheard]))
    quoted = any(one and _is_foreign(one) for said in messages for one in (said.quote, said.root))
    foreign = overheard or quoted or any(not file.spoken for file in everything)
    images = tuple(image for file in everything for image in file.images)
    own = [*(file.spoken for file in everything), *(said.text for said in current)]
    ids = [said.origin.message_id for said in messages if said.origin.message_id]
    edited = [said.origin.message_id for said in messages if said.edited and said.origin.message_id]
    return Heard(
        files=tuple(file.path for _, files in taken for file in files if file.path),
        message_ids=tuple(ids),
        done_before=await deeds.done_for(locked.store, origin.chat, edited),
        message=ChatMessage(role="user", content="\n\n".join(parts), images=images),
        spoken=any(file.spoken for file in everything),
        own_words="\n\n".join(filter(None, own)),
        provenance=Provenance(
            marks=frozenset([Mark.UNTRUSTED] if foreign else []),
            families=frozenset(file.family for file in everything if file.family),
        ),
    )


async def _with_the_rest(
    locked: LockedConversation, items: Sequence[Item], belongs: Callable[[Item], bool]
) -> Sequence[Item]:
    """The inbox, once its last message no longer says that more is coming."""
    deadline = time.monotonic() + _LONGEST_WAIT
    while items and all(map(belongs, items)) and time.monotonic() < deadline:
        if not isinstance(last := items[-1], Said) or last.more_until <= time.time():
            break
        await asyncio.sleep(0.05)
        items = await inbox.peek(locked.store, locked.conversation)
    return items


def _as_edited(messages: Sequence[Said]) -> list[Said]:
    """A message that was edited before it was read is read only as it now stands."""
    found: list[Said] = []
    for said in messages:
        ids = [earlier.origin.message_id for earlier in found]
        if said.edited and said.origin.message_id in ids:
            at = ids.index(said.origin.message_id)
            found[at] = found[at].but(text=said.text)
            said = said.but(text="", quote=None, edited=False)
        found.append(said)
    return found


async def _zone(locked: LockedConversation, origin: Origin, items: Sequence[Item]) -> ZoneInfo:
    """Give the zone for the dates of forwarded messages."""
    dated = any(isinstance(item, Said) and item.quote and item.quote.at for item in items)
    person = await people.get(locked.store, origin.person) if dated else None
    return person.zone(locked.settings) if person else ZoneInfo(locked.settings.timezone)


def entries_for(heard: Heard, turn: Turn) -> list[Entry]:
    links = found_in(heard.message.content, turn.provenance | heard.provenance)
    steps = [Step(kind="message", title=turn.origin.chat.platform, content=heard.message.content)]
    if heard.briefing:
        steps.append(Step(kind="recall", title="context", content=heard.briefing))
    return [heard.but(provenance=heard.provenance | links), *(Traced(step=step) for step in steps)]


def _is_foreign(quote: Quote) -> bool:
    """An old answer with a link in it may repeat a page, whose mark has left the history."""
    return bool(quote.author) or any(map(urls.is_link, urls.find(quote.text)))


async def _open_all(
    locked: LockedConversation, batch: Batch, said: Said, files: Sequence[Fetched]
) -> list[OpenedFile]:
    opened = []
    for attachment, file in zip(said.attachments, files, strict=True):
        if file.path:
            opening = open_file(locked, batch, said, attachment, file.path)
            opened.append(
                await _unless_stopped(locked, said.origin, opening) or unopened(file.path)
            )
        else:
            opened.append(
                OpenedFile(f"[Sent a file that you do not have. They were told: {file.problem}]")
            )
    return opened


async def _unless_stopped(
    locked: LockedConversation, origin: Origin, opening: Coroutine[None, None, OpenedFile]
) -> OpenedFile | None:
    """A long recording takes minutes, and there is no turn yet to show typing or to obey /stop."""
    typed_at = time.monotonic()

    async def type_on() -> None:
        nonlocal typed_at
        if time.monotonic() - typed_at > _TYPING_SECONDS:
            typed_at = time.monotonic()
            await outbox.show(locked.store, Preview(chat=origin.chat))

    try:
        return await unless_stopped(locked.store, origin, opening, type_on)
    except Stopped:
        return None


async def _overheard(locked: LockedConversation, origin: Origin, since: float) -> list[str]:
    """The recent discussion, less what the history already holds."""
    recent = await discussion.recent(locked.store, origin)
    remarks = [one for one in recent if one.at > since and not one.to_bot]
    past = await history.load(locked.store, locked.conversation) if remarks else []
    told = (message for exchange in past for message in exchange.messages if message.role == "user")
    known = {line for message in told for line in message.content.split("\n")}
    return [remark.line for remark in remarks if remark.line not in known]


def _wording(said: Said, files: Sequence[OpenedFile], zone: ZoneInfo) -> str:
    lines = [] if said.origin.chat.private else [f"[From {shorten(said.origin.name, 60)}:]"]
    if said.root:
        lines += _quoted(f"This thread was opened on {_author(said.root)}", said.root)
    if (quote := said.quote) and quote.forwarded:
        when = (
            f", written {datetime.fromtimestamp(quote.at, zone):%A %Y-%m-%d %H:%M}"
            if quote.at
            else ""
        )
        lines += _quoted(f"Forwarded from {_author(quote)}{when}", quote)
    elif quote:
        lines += _quoted(f"Quoting {_author(quote)}", quote)
    lines += [file.note for file in files]
    if said.edited:
        lines.append(
            "[They edited an earlier message. What you did for it stands: change only what the edit "
            "changes. It now reads:]"
        )
    return "\n".join([*lines, said.text]).strip()


def _author(quote: Quote) -> str:
    return shorten(quote.author, 100) if quote.author else "an earlier message in this chat"


def _quoted(heading: str, quote: Quote) -> list[str]:
    words = clip(quote.text, _LONGEST_FORWARD if quote.forwarded else _LONGEST_QUOTE)
    return [f"[{heading}:]", *(f"> {line}" for line in words.splitlines())]
