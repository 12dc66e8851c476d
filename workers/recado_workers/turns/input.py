"""Turning messages in the inbox into what the model reads."""

import itertools
import time
from collections.abc import Coroutine, Sequence

from recado_core.mailbox import activity, discussion, downloads, inbox, outbox
from recado_core.mailbox.downloads import Fetched
from recado_core.mailbox.inbox import Item, Said
from recado_core.mailbox.messages import Origin, Preview, Quote
from recado_core.oversight.traces import Step
from recado_core.storage.store import Batch
from recado_core.text import urls
from recado_core.text.markdown import shorten
from recado_core.transcript import ChatMessage, Mark, Provenance
from recado_memory import history
from recado_memory.trimming import clip
from recado_tools.gates.rule_of_two import found_in
from recado_workers.runtime.services import LockedConversation
from recado_workers.turns import journal
from recado_workers.turns.attachments import Opened, open_file, unopened
from recado_workers.turns.journal import Heard, Traced, Turn
from recado_workers.turns.stopping import Stopped, unless_stopped

_LONGEST_QUOTE = 4000
_TYPING_SECONDS = 3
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

    taken: list[tuple[Said, list[Fetched]]] = []
    size = count = 0
    for said in itertools.takewhile(belongs, items):
        assert isinstance(said, Said)
        if size > locked.settings.max_message_chars or count >= _MOST_FILES:
            break
        if (files := await downloads.results(locked.store, said.attachments)) is None:
            return None
        taken.append((said, files))
        size, count = size + len(_wording(said, ())), count + len(files)
    if not (messages := [said for said, _ in taken]):
        return None
    opened = [await _open_all(locked, batch, said, files) for said, files in taken]
    parts = list(map(_wording, messages, opened))
    everything = [file for files in opened for file in files]
    attachments = [attachment for said in messages for attachment in said.attachments]
    inbox.consume(batch, locked.conversation, len(messages))
    downloads.forget(batch, attachments)
    overheard = [] if origin.chat.private else await _overheard(locked, messages[-1].origin)
    if overheard:
        parts.insert(0, "\n".join(["[Said in the group meanwhile, not to you:]", *overheard]))
    quoted = any(said.quote and _is_foreign(said.quote) for said in messages)
    foreign = overheard or quoted or any(not file.spoken for file in everything)
    images = tuple(file.image for file in everything if file.image)
    own = [*(file.spoken for file in everything), *(said.text for said in messages)]
    return Heard(
        message=ChatMessage(role="user", content="\n\n".join(parts), images=images),
        own_words="\n\n".join(filter(None, own)),
        provenance=Provenance(
            marks=frozenset([Mark.UNTRUSTED] if foreign else []),
            families=frozenset(file.family for file in everything if file.family),
        ),
    )


def entries_for(heard: Heard, turn: Turn) -> list[journal.Entry]:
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
) -> list[Opened]:
    opened = []
    for attachment, file in zip(said.attachments, files, strict=True):
        if file.path:
            opening = open_file(locked, batch, said, attachment, file.path)
            opened.append(
                await _unless_stopped(locked, said.origin, opening) or unopened(file.path)
            )
        else:
            opened.append(
                Opened(f"[Sent a file that you do not have. They were told: {file.problem}]")
            )
    return opened


async def _unless_stopped(
    locked: LockedConversation, origin: Origin, opening: Coroutine[None, None, Opened]
) -> Opened | None:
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


async def _overheard(locked: LockedConversation, origin: Origin) -> list[str]:
    """The recent discussion, less what the history already holds."""
    remarks = [one for one in await discussion.recent(locked.store, origin) if not one.to_bot]
    past = await history.load(locked.store, locked.conversation) if remarks else []
    told = (message for exchange in past for message in exchange.messages if message.role == "user")
    known = {line for message in told for line in message.content.split("\n")}
    return [remark.line for remark in remarks if remark.line not in known]


def _wording(said: Said, files: Sequence[Opened]) -> str:
    lines = [] if said.origin.chat.private else [f"[From {shorten(said.origin.name, 60)}:]"]
    if said.quote:
        lines.append(f"[Quoting {said.quote.author or 'an earlier message in this chat'}:]")
        lines += [f"> {line}" for line in clip(said.quote.text, _LONGEST_QUOTE).split("\n")]
    return "\n".join([*lines, *(file.note for file in files), said.text]).strip()
