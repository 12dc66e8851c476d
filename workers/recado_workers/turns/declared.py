"""Open turns as stored data."""

from recado_core.mailbox import activity, outbox
from recado_core.storage.declared import Backup, Because, Data, Exporting, Forgetting, Moving, Rows
from recado_core.text.catalogue import text
from recado_memory import history
from recado_workers.turns import journal
from recado_workers.turns.ending import cancel_parked, discard
from recado_workers.turns.entries import Heard
from recado_workers.turns.journal import Turn
from recado_workers.turns.restoring import hold_back


async def _forget(event: Forgetting) -> None:
    for listed in await activity.open_turns(event.store, event.audience):
        turn = await journal.load(event.store, listed.id)
        if not (turn and event.may_erase(turn.origin.account) and event.matches(_wording(turn))):
            continue
        event.show("requests", turn.request)
        if listed.conversation != event.held:  # only the holder of its lease may end a turn
            event.busy[listed.conversation] = turn.origin.conversation
        elif not event.preview:
            await cancel_parked(event.batch, turn)  # it would bring the text back when it ended
            outbox.reply(
                event.batch, event.origin, text("forget_cancelled_turn", event.origin.language)
            )


def _wording(turn: Turn) -> str:
    # Not the instructions, whose words would match topics that no one has spoken of.
    messages = [*turn.began.prefix[1:], *(step.message for step in turn.steps)]
    briefings = (step.briefing for step in turn.steps if isinstance(step, Heard))
    results = (result.content for result in turn.finished.values())
    return "\n".join([history.wording(messages), turn.began.on_cards, *briefings, *results])


async def _cancel(move: Moving) -> None:
    """A parked turn holds a prompt that was made for the old person, so it cannot come along."""
    for parked in await activity.open_turns(move.store, move.source):
        if parked.origin.account in move.accounts and (
            turn := await journal.load(move.store, parked.id)
        ):
            discard(move.batch, turn)
            notice = text("move_cancelled", turn.origin.language, request=turn.request)
            outbox.reply(move.batch, turn.origin, notice)


async def _export(event: Exporting) -> Rows:
    found = await activity.open_turns(event.store, event.audience)
    return [{"at": turn.origin.at, "text": turn.request} for turn in found]


DATA = Data(
    name="requests under way",
    keys=("journal:*", "turns:*", "turns-active", "transcript:*", "memory:summary-paused:*"),
    forget=_forget,
    link=_cancel,
    unlink=_cancel,
    export=_export,
    retention=Because("Each goes when its turn ends."),
    backup=Backup.ALWAYS,
    restore=hold_back,
)
