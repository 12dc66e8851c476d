"""Turning messages in the inbox into what the model reads."""

import itertools
from collections.abc import Sequence

from recado_core import activity, discussion, downloads, inbox
from recado_core.downloads import Fetched
from recado_core.inbox import Item, Said
from recado_core.markdown import shorten
from recado_core.messages import Origin
from recado_core.store import Batch
from recado_core.transcript import ChatMessage, Mark, Provenance
from recado_memory import history
from recado_memory.trimming import clip
from recado_workers.services import Desk
from recado_workers.turns.journal import Heard

_LONGEST_QUOTE = 4000


async def hear(desk: Desk, batch: Batch, origin: Origin, items: Sequence[Item]) -> Heard | None:
    """Take the messages at the head of the inbox that belong in one turn with `origin`.

    None if there are none, or while one of their files is still on its way.
    """
    stopped_until = await activity.stopped_until(desk.store, origin)

    def belongs(item: Item) -> bool:
        return (
            isinstance(item, Said)
            and (item.origin.chat, item.origin.person) == (origin.chat, origin.person)
            and (item.origin.at <= stopped_until) == (origin.at <= stopped_until)
        )

    parts: list[str] = []
    messages = [item for item in itertools.takewhile(belongs, items) if isinstance(item, Said)]
    for said in messages:
        if sum(map(len, parts)) > desk.settings.max_message_chars:
            break
        if (files := await downloads.results(desk.store, said.attachments)) is None:
            return None
        parts.append(_wording(said, files))
    if not (messages := messages[: len(parts)]):
        return None
    attachments = [attachment for said in messages for attachment in said.attachments]
    inbox.consume(batch, desk.conversation, len(messages))
    downloads.forget(batch, attachments)
    overheard = [] if origin.chat.private else await _overheard(desk, messages[-1].origin)
    if overheard:
        parts.insert(0, "\n".join(["[Said in the group meanwhile, not to you:]", *overheard]))
    foreign = overheard or attachments or any(said.quote and said.quote.author for said in messages)
    return Heard(
        message=ChatMessage(role="user", content="\n\n".join(parts)),
        own_words="\n\n".join(said.text for said in messages if said.text),
        provenance=Provenance(marks=frozenset([Mark.UNTRUSTED] if foreign else [])),
    )


async def _overheard(desk: Desk, origin: Origin) -> list[str]:
    """The recent discussion, less what the history already holds."""
    remarks = [one for one in await discussion.recent(desk.store, origin) if not one.to_bot]
    past = await history.load(desk.store, desk.conversation) if remarks else []
    told = (message for exchange in past for message in exchange.messages if message.role == "user")
    known = {line for message in told for line in message.content.split("\n")}
    return [remark.line for remark in remarks if remark.line not in known]


def _wording(said: Said, files: Sequence[Fetched]) -> str:
    lines = [] if said.origin.chat.private else [f"[From {shorten(said.origin.name, 60)}:]"]
    if said.quote:
        lines.append(f"[Quoting {said.quote.author or 'an earlier message in this chat'}:]")
        lines += [f"> {line}" for line in clip(said.quote.text, _LONGEST_QUOTE).split("\n")]
    for file in files:
        if file.path:
            lines.append(f"[Sent a file, saved as {file.path}]")
        else:
            lines.append(f"[Sent a file that you do not have. They were told: {file.problem}]")
    return "\n".join([*lines, said.text]).strip()
