"""Passing a message or a file to another member."""

import asyncio

from pydantic import Field

from recado_core.mailbox.messages import File
from recado_core.mailbox.receipts import Receipt
from recado_core.oversight.approvals import Question
from recado_core.people import Role
from recado_core.storage.records import Text
from recado_core.text.catalogue import label
from recado_core.text.catalogue import text as worded
from recado_features.household import addressing, door
from recado_features.household.wording import send_to_all
from recado_tools import outgoing
from recado_tools.context import ToolContext
from recado_tools.outcomes import Done
from recado_tools.tool import Asking, Availability, Colour, Effect, Tool, ToolError, tool
from recado_tools.workspace import textfiles
from recado_tools.workspace.paths import Reach


class Message(addressing.ToSomeone):
    """A message that they ask to have passed on to another member now."""

    text: Text = Field(description="the message, as they would write it to that member")


class Muting(addressing.ToSomeone):
    """They ask to get no more messages from another member."""


async def _assess(ctx: ToolContext, one: Tool, person: str, text: str, file: str) -> Tool:
    errands = [] if file else await addressing.dictated_for(ctx, Message, person)
    person = errands[0].person if errands else person
    if message := ctx.dictation.take(errands, like=f"{person} {text}"):
        return one.as_dictated(text=message.text)
    return one.outward()


async def _plan(ctx: ToolContext, person: str, text: str, file: str) -> Question:
    name = ", ".join(way.receiver.name for way in await addressing.all_for_call(ctx, person))
    if not (text.strip() or file):
        raise ToolError("give a text or a file.")
    if len(text) > door.LONGEST:
        raise ToolError(f"a message has at most {door.LONGEST} characters. Send it as a file.")
    if file and not Reach.of(ctx).resolve(file).is_file():
        raise ToolError(f"{file} does not exist.")
    detail = f"{text}\n📎 {file}".strip() if file else text
    return Question(title=ctx.label("message_ask", name=name), detail=detail)


@tool(
    Colour.GREEN,
    safe_to_repeat=True,
    role=Role.MEMBER,
    family="messages",
    effect=Effect.ADDS,
    assess=_assess,
    offer=Availability(everyday=True),
    asking=Asking(plan=_plan),
)
async def tell(ctx: ToolContext, person: str, text: str, file: str = "") -> Done:
    """Send a member a message now. `person` is a name, a nickname or "everyone". It is shown as
    the sender's own, so keep their words. `file` is a path to send with it."""
    ways, attached = (
        await addressing.all_for_call(ctx, person),
        await _copied(ctx, file) if file else None,
    )
    is_own = not file and bool(ctx.dictation.taken or not ctx.is_foreign(text))
    with addressing.refusals_explained():
        shown, result = await send_to_all(
            ways, text, ctx.origin.language, file=attached, is_own_words=is_own
        )
    return Done(result, Receipt(text=shown))


async def _copied(ctx: ToolContext, path: str) -> File:
    """The copy is out of every tool's reach, so it cannot be swapped while it waits."""
    real = Reach.of(ctx).resolve(path)
    if not (content := await asyncio.to_thread(textfiles.read_bytes, real)):
        raise ToolError(f"{path} is empty.")
    return await outgoing.keep_file(ctx.settings, ctx.origin, ctx.call, real.name, content)


async def _assess_muting(ctx: ToolContext, one: Tool, person: str, muted: bool) -> Tool:
    """A page must neither open the door nor shut it."""
    return one if muted and await addressing.dictated_for(ctx, Muting, person) else one.outward()


@tool(
    Colour.GREEN,
    safe_to_repeat=True,
    role=Role.MEMBER,
    family="messages",
    assess=_assess_muting,
    asking=Asking(
        describe=lambda language, person, muted: label(
            "message_call_mute" if muted else "message_call_unmute", language, name=person
        )
    ),
)
async def mute(ctx: ToolContext, person: str, muted: bool = True) -> Done:
    """Stop passing on a member's messages to this person, or start again."""
    way = (await addressing.for_call(ctx, person)).back
    await way.decide(agreed=not muted)
    key = "sender_muted" if muted else "sender_accepted"
    return Done("Done.", Receipt(text=worded(key, ctx.origin.language, name=way.sender.name)))
