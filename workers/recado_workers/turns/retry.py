"""The Retry button under a turn that failed."""

from recado_core.oversight import deeds
from recado_core.text.catalogue import text
from recado_core.transcript import ChatMessage
from recado_memory import history
from recado_workers.runtime.jobs import JobContext, handles
from recado_workers.turns import beginning
from recado_workers.turns.ending import RetryTap
from recado_workers.turns.entries import Heard

_AGAIN = (
    "\n<context>\nThis is the request above that failed, sent again by its Retry button. "
    "Go on from where it stopped, and do not repeat what has been done.\n</context>"
)


@handles(RetryTap)
async def retry(ctx: JobContext, tap: RetryTap) -> None:
    locked, turn = ctx.locked, tap.turn
    accounts = ctx.asker.person.accounts
    failed = await history.take_for_retry(ctx.batch, locked.conversation, turn, accounts)
    if failed is None or failed.retry is None:
        return ctx.say("retry_gone")
    asked = [message for message in failed.messages if message.role == "user"]
    acted = any(message.tool_calls for message in failed.messages)
    message = ChatMessage(
        role="user",
        content="\n\n".join(one.content for one in asked),
        images=tuple(image for one in asked for image in one.images),
    )
    heard = Heard(
        message=message,
        own_words=failed.retry.own_words,
        briefing=_AGAIN if acted else "",
        provenance=failed.provenance,
        message_ids=failed.retry.message_ids,
        done_before=await deeds.done_for(ctx.store, ctx.origin.chat, failed.retry.message_ids),
    )
    ctx.reply(text("retrying", ctx.origin.language), handle=f"retry.{turn}")
    await beginning.start(locked, ctx.batch, ctx.origin, heard, without=None if acted else turn)
