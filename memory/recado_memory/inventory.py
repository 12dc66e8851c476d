"""All that memory stores, and what forget, link and export do to it."""

from functools import partial

from recado_core.identity.ids import ConversationId, is_background, is_group
from recado_core.mailbox import conversations
from recado_core.process.resources import Resources
from recado_core.storage.declared import Backup, Because, Data, Exporting, Forgetting, Moving, Rows
from recado_memory import from_chroma, history, index_files, shelves, witness
from recado_memory.history import Exchange, Summary
from recado_memory.memories import Memories
from recado_memory.memory import Memory
from recado_memory.topics import quotes_of
from recado_memory.vectors.index import FOLDER as VECTORS_FOLDER


async def _forget_memories(event: Forgetting) -> None:
    async def matching(resources: Resources) -> list[Memory]:
        return await (await Memories.of_audience(resources, event.audience)).matching(event.names)

    found = [one for one in await event.with_resources(matching) if event.may_erase(one.account)]
    shelves.delete(event.batch, found)
    event.quotes.update(quotes_of(one for one in found if not event.names(one.wording)))
    event.sent_files.update(path for one in found for path in one.files)
    event.threads.update(one.thread for one in found)
    for one in found:
        event.show("messages" if one.is_episode else "notes", one.wording)


async def _forget_history(event: Forgetting) -> None:
    for conversation in await conversations.of(event.store, event.audience):
        kept = await history.past(event.store, conversation)
        for stored in kept.cut + kept.recent:
            exchange = Exchange.load(stored)
            if event.may_erase_a_copy(exchange.account) and event.matches(exchange.wording):
                history.remove(event.batch, conversation, stored)
                event.show("history", exchange.messages[0].content)
                for image in (path for message in exchange.messages for path in message.images):
                    picture = event.settings.files_dir / image
                    event.batch.afterwards.append(partial(picture.unlink, missing_ok=True))
        summary = Summary.load(kept.summary) if kept.summary else None
        # It may say what is erased in other words.
        holds_it = summary and (conversation in event.threads or event.matches(summary.text))
        if summary and holds_it and all(map(event.may_erase_a_copy, summary.accounts)):
            history.set_summary(event.batch, conversation, None)
            event.show("history", summary.text)


async def _move_history(move: Moving, *, joining: bool) -> None:
    for source in await conversations.of(move.store, move.source):
        if not is_background(source):
            target = ConversationId(move.target + source.removeprefix(move.source))
            await _move(move, source, target, joining)
        elif joining:
            history.clear(move.batch, source)


async def _move(
    move: Moving, source: ConversationId, target: ConversationId, joining: bool
) -> None:
    theirs, their_summary = await _everything(move, source)
    if not joining:
        # What tools found while the two were one can be either's, and so can a summary of it.
        theirs, their_summary = [exchange.without_results() for exchange in theirs], None
    joined, summary = await _everything(move, target)
    joined += [exchange for exchange in theirs if exchange.account in move.accounts]
    history.replace(move.batch, source, [e for e in theirs if e.account not in move.accounts])
    history.replace(move.batch, target, sorted(joined, key=lambda exchange: exchange.at))
    history.set_summary(move.batch, source, None)
    if their_summary:
        history.set_summary(move.batch, target, _joined(summary, their_summary))


async def _everything(
    move: Moving, conversation: ConversationId
) -> tuple[list[Exchange], Summary | None]:
    past = await history.past(move.store, conversation)
    summary = Summary.load(past.summary) if past.summary else None
    return [Exchange.load(stored) for stored in past.cut + past.recent], summary


def _joined(one: Summary | None, other: Summary) -> Summary:
    if one is None:
        return other
    return Summary(
        text=f"{one.text}\n\n{other.text}",
        accounts=one.accounts | other.accounts,
        provenance=one.provenance | other.provenance,
    )


async def _export_history(event: Exporting) -> Rows:
    rows: list[dict[str, object]] = []
    for conversation in await conversations.of(event.store, event.audience):
        kept = await history.past(event.store, conversation)
        summary = Summary.load(kept.summary) if kept.summary else None
        # A group's export is for all who are in it, and they need not be in its household.
        in_group = is_group(event.audience)
        if summary and not (in_group and summary.provenance.households):
            rows.append({"text": summary.text})
        for exchange in map(Exchange.load, kept.cut + kept.recent):
            withheld = in_group and exchange.provenance.households
            shown = exchange.only_what_was_said() if withheld else exchange
            rows.append({"at": exchange.at, "text": shown.wording})
    return rows


_DERIVED = Because("They are made from the memories, and made again after an erasure.")
_BY_ACCOUNT = Because("They are kept by account, so nothing has to move.")
# Memories come first: the quotes that they give are looked for in everything after them.
DATA = [
    Data(
        name="memories",
        keys=shelves.KEYS,
        migrations={2: from_chroma.migrate},
        forget=_forget_memories,
        link=_BY_ACCOUNT,
        unlink=_BY_ACCOUNT,
        export=Because("They open every export, in the form that an import takes back."),
        retention=Because("They are kept until they are erased."),
        backup=Backup.ALWAYS,
    ),
    witness.DATA,
    Data(
        name="memory's indexes",
        folders=(VECTORS_FOLDER, index_files.FOLDER),
        forget=_DERIVED,
        link=_BY_ACCOUNT,
        unlink=_BY_ACCOUNT,
        export=_DERIVED,
        retention=_DERIVED,
        backup=Backup.NEVER,
    ),
    Data(
        name="recent conversation",
        keys=("history:*", "history-cut:*", "history-summary:*"),
        forget=_forget_history,
        link=partial(_move_history, joining=True),
        unlink=partial(_move_history, joining=False),
        export=_export_history,
        retention=Because("It is summarised as it grows. A thread's lasts 90 days."),
        backup=Backup.ALWAYS,
    ),
]
