"""What taking notes and /forget keep for a while. The memories are recado_memory's."""

from recado_core.identity.ids import AccountId, ConversationId
from recado_core.mailbox import conversations
from recado_core.storage.declared import Backup, Because, Data, Moving, wordless

UNREAD_SECONDS = 30 * 86_400


def unread(conversation: ConversationId, account: AccountId) -> str:
    """The key of the ids of the episodes that no notes have been taken from yet."""
    return f"memory:unread:{conversation}:{account}"


async def _move_unread(move: Moving) -> None:
    for source in await conversations.of(move.store, move.source):
        target = ConversationId(move.target + source.removeprefix(move.source))
        for account in move.accounts:
            if ids := await move.store.redis.lrange(unread(source, account), 0, -1):
                move.batch.add("DEL", unread(source, account))
                move.batch.add("RPUSH", unread(target, account), *ids)
                move.batch.add("EXPIRE", unread(target, account), UNREAD_SECONDS)


_ONLY_IDS = Because("They are only the ids of memories.")
_A_QUESTION = Because("It is a question that waits ten minutes for its tap.")
DATA = [
    Data(
        name="messages not yet noted",
        keys=("memory:unread:*",),
        forget=_ONLY_IDS,
        link=_move_unread,
        unlink=_move_unread,
        export=_ONLY_IDS,
        retention=Because("They last 30 days."),
        backup=Backup.ALWAYS,
    ),
    Data(
        name="what to forget",
        keys=("memory:forget:*",),
        forget=_A_QUESTION,
        link=_A_QUESTION,
        unlink=_A_QUESTION,
        export=_A_QUESTION,
        retention=_A_QUESTION,
        backup=Backup.NEVER,
    ),
    wordless("calls for notes", "memory:calls:*", lasts="a day"),
]
