"""History follows its account through a link or an unlink."""

from recado_core.ids import chat_conversation
from recado_memory import history
from recado_workers import hooks


@hooks.accounts_moved
async def move_history(move: hooks.AccountsMoved) -> None:
    source, target = chat_conversation(move.source), chat_conversation(move.target)
    theirs = await history.load(move.services.store, source)
    joined = await history.load(move.services.store, target)
    joined += [exchange for exchange in theirs if exchange.account in move.accounts]
    history.replace(move.batch, source, [e for e in theirs if e.account not in move.accounts])
    history.replace(move.batch, target, sorted(joined, key=lambda exchange: exchange.at))
