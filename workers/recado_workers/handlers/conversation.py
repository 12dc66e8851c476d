"""/new, and the Retry button."""

from recado_core import activity, discussion
from recado_core.ids import TurnId
from recado_core.people import Role
from recado_core.texts import text
from recado_core.transcript import ChatMessage
from recado_memory import history
from recado_workers.jobs import JobContext, handles
from recado_workers.turns import beginning, journal
from recado_workers.turns.ending import cancel_parked

_AGAIN = (
    "\n<context>\nThis is the request above that failed, sent again by its Retry button. "
    "Go on from where it stopped, and do not repeat what has been done.\n</context>"
)


@handles("command.new")
async def new(ctx: JobContext) -> None:
    desk = ctx.desk
    if ctx.asker.role is Role.GUEST:  # the conversation is the whole group's
        return ctx.say("members_only")
    # A parked turn would bring the old conversation back when it ended.
    for parked in await activity.open_turns(desk.store, ctx.origin.audience):
        mine = ctx.asker.is_owner or parked.origin.person == ctx.origin.person
        if parked.conversation != desk.conversation or not mine:
            continue
        if turn := await journal.load(desk.store, parked.id):
            await cancel_parked(ctx.batch, turn)
    history.clear(ctx.batch, desk.conversation)
    if not ctx.origin.chat.private:
        await discussion.clear(ctx.batch, ctx.origin)
    ctx.say("new_conversation")


@handles("button.retry")
async def retry(ctx: JobContext) -> None:
    desk, turn = ctx.desk, TurnId(ctx.job.text)
    accounts = ctx.asker.person.accounts
    failed = await history.take_for_retry(ctx.batch, desk.conversation, turn, accounts)
    if failed is None or failed.retry is None:
        return ctx.say("retry_gone")
    asked = [message for message in failed.messages if message.role == "user"]
    acted = any(message.tool_calls for message in failed.messages)
    message = ChatMessage(
        role="user",
        content="\n\n".join(one.content for one in asked),
        images=tuple(image for one in asked for image in one.images),
    )
    heard = journal.Heard(
        message=message,
        own_words=failed.retry.own_words,
        briefing=_AGAIN if acted else "",
        provenance=failed.provenance,
    )
    ctx.reply(text("retrying", ctx.origin.language), handle=f"retry.{turn}")
    await beginning.start(desk, ctx.batch, ctx.origin, heard, without=None if acted else turn)
