"""Work that a backup brings back. It may have been done since, so none of it runs unasked."""

from recado_core.feature import features
from recado_core.identity.ids import ConversationId
from recado_core.mailbox import activity, dead_letters, inbox, outbox
from recado_core.mailbox.taps import Tap
from recado_core.oversight import approvals
from recado_core.schedules import changes
from recado_core.storage.declared import Restoring
from recado_core.text.catalogue import label, text
from recado_core.text.markdown import shorten
from recado_workers.runtime.jobs import JobContext, handles
from recado_workers.turns import journal
from recado_workers.turns.ending import discard


class AgainTap(Tap, kind="again"):
    letter: str  # a dead letter's code


async def hold_back(event: Restoring) -> None:
    waiting = await approvals.pending(event.store)
    for approval in waiting:
        approvals.ask_again(event.batch, approval, label("restored_card", approval.origin.language))
        event.held_back["approvals, which are asked again"] += 1
    on_cards = {approval.turn for approval in waiting}
    for listed in await activity.everyones_turns(event.store):
        if listed.id not in on_cards and (turn := await journal.load(event.store, listed.id)):
            discard(event.batch, turn)
            journal.deactivate(event.batch, listed.conversation)
            if not (turn.began.task and turn.began.task.internal and not turn.began.task.can_ask):
                again = inbox.Said(origin=turn.origin, text=turn.said)
                _set_aside(event, turn.origin.conversation, turn.request, again)
    for conversation, item in await inbox.take_out(event.batch, _would_speak):
        assert not isinstance(item, inbox.Resume)
        _set_aside(event, conversation, shorten(item.text, 80) or "…", item)


def _would_speak(item: inbox.Item) -> bool:
    if not isinstance(item, inbox.Job):
        return isinstance(item, inbox.Said)
    jobs = [changes.RUN, *(job for feature in features() for job in feature.jobs)]
    speaking = {job.name for job in jobs if job.speaks or job.shown_as}
    return item.name in speaking or item.name.startswith(("command.", "button."))


def _set_aside(
    event: Restoring, conversation: ConversationId, request: str, item: inbox.Said | inbox.Job
) -> None:
    origin, language = item.origin, item.origin.language
    letter = dead_letters.add(event.batch, conversation, origin, request, item)
    again = AgainTap(letter=letter.code).button(label("restored_button_again", language))
    outbox.reply(
        event.batch, origin, text("restored_request", language, request=request), buttons=[[again]]
    )
    event.held_back["requests that were under way"] += 1


@handles(AgainTap)
async def do_it_after_all(ctx: JobContext, tap: AgainTap) -> None:
    def is_meant(letter: dead_letters.DeadLetter) -> bool:
        return letter.code == tap.letter and letter.origin.account in ctx.asker.person.accounts

    if not (letters := await dead_letters.drop(ctx.batch, is_meant, once=True)):
        return ctx.say("button_outdated")
    await dead_letters.post_again(ctx.batch, letters[0])
    ctx.reply(text("retrying", ctx.origin.language), rewrites=ctx.origin.message_id)
