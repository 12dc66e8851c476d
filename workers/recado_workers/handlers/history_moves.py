"""History follows its account through a link or an unlink. Other memories are kept by account."""

from recado_core.ids import ConversationId, is_background
from recado_memory import history
from recado_memory.history import Exchange, Summary
from recado_workers import hooks


@hooks.accounts_moved
async def move_history(move: hooks.AccountsMoved) -> None:
    for source in await history.conversations(move.services.store, move.source):
        if move.source_is_gone and is_background(source):
            history.clear(move.batch, source)
        elif not is_background(source):
            await _move(
                move, source, ConversationId(move.target + source.removeprefix(move.source))
            )


async def _move(move: hooks.AccountsMoved, source: ConversationId, target: ConversationId) -> None:
    theirs, their_summary = await _everything(move, source)
    if not move.source_is_gone:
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
    move: hooks.AccountsMoved, conversation: ConversationId
) -> tuple[list[Exchange], Summary | None]:
    past = await history.past(move.services.store, conversation)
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
