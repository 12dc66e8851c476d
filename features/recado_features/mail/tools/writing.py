"""Sending mail, which always waits for a tap on a card that code has written, and drafting it."""

from typing import Annotated, Any

from pydantic import Field

from recado_core.mailbox.receipts import Receipt
from recado_core.oversight.approvals import Question
from recado_core.people import Role
from recado_core.text.catalogue import text
from recado_core.text.markdown import code_block, shorten, visible
from recado_core.transcript import Mark
from recado_features.mail import sending, tidying
from recado_features.mail.composing import OutgoingMail, compose
from recado_features.mail.folders import append_once
from recado_features.mail.mailbox import Mailbox
from recado_features.mail.opening import in_mailbox
from recado_tools.context import ToolContext
from recado_tools.outcomes import Done
from recado_tools.tool import Asking, Colour, Effect, ToolError, tool

_Body = Annotated[str, Field(max_length=50_000)]
_Subject = Annotated[str, Field(max_length=500)]
_DAY = 86_400
_SURELY_INLINE = 1000


def _sent_key(letter: OutgoingMail) -> str:
    return f"mail:sent:{letter.fingerprint}"


async def _card(ctx: ToolContext, **arguments: Any) -> Question:
    letter, redis = await _as_shown(ctx, await compose(ctx, **arguments)), ctx.store.redis
    if not letter.to:
        raise ToolError("`to` needs an address.")
    files = ", ".join(f"{name} ({len(data) // 1000 + 1} kB)" for name, data in letter.files)
    fields = {
        "from": letter.access.connection.name,
        "to": ", ".join(letter.to),
        "cc": ", ".join(letter.cc),
        "subject": letter.subject,
        "files": files,
    }
    lines = [ctx.label(f"mail_card_{name}", value=value) for name, value in fields.items() if value]
    notes = await _about_strangers(ctx, letter)
    if letter.instead_of:
        notes.insert(0, ctx.label("mail_card_reply_to", name=letter.instead_of, to=letter.to[0]))
    if await redis.exists(_sent_key(letter)):
        notes.append(ctx.label("mail_card_again"))
    title = ctx.label("mail_card", to=shorten(", ".join(letter.everyone), 260))
    detail = "\n".join([*lines, "", letter.body])
    if len(detail) > _SURELY_INLINE:  # the whole may come as a file, so the card repeats its head
        notes += lines
    return Question(title=title, detail=detail, notes=tuple(notes))


async def _as_shown(ctx: ToolContext, letter: OutgoingMail) -> OutgoingMail:
    """An attachment can change while the card waits."""
    key, seconds = f"mail:shown:{ctx.call}", int(ctx.settings.approval_timeout_seconds) + _DAY
    await ctx.store.redis.set(key, letter.fingerprint, nx=True, ex=seconds)
    if await ctx.store.redis.get(key) != letter.fingerprint:
        raise ToolError("nothing was sent: an attachment or the mailbox changed after the card.")
    return letter


async def _about_strangers(ctx: ToolContext, letter: OutgoingMail) -> list[str]:
    own = letter.access.connection.name.lower()

    def look(box: Mailbox) -> list[str]:
        return [
            one for one in letter.everyone if one.lower() != own and not box.has_written_to(one)
        ]

    try:
        new = await in_mailbox(letter.access, look)
    except ToolError:
        return [ctx.label("mail_card_unchecked")]
    notes = [ctx.label("mail_card_new", address=one) for one in new[:3]]
    return notes + [ctx.label("mail_card_more_new", count=len(new) - 3)] * (len(new) > 3)


@tool(
    Colour.RED,
    effect=Effect.ADDS,
    marks=[Mark.OUTWARD],
    role=Role.MEMBER,
    family="mail",
    asking=Asking(plan=_card, always=True),
)
async def send_mail(
    ctx: ToolContext,
    to: list[str],
    subject: _Subject,
    body: _Body,
    cc: tuple[str, ...] = (),
    attachments: tuple[str, ...] = (),
    reply_to: str = "",
    sender: str = "",
) -> Done:
    """Send plain-text mail. The person approves it on a card, so do not ask first. To answer in a
    thread, give that mail's id as `reply_to`. An attachment is a path, or MAIL_ID/NAME."""
    letter = await compose(ctx, to, subject, body, cc, attachments, reply_to, sender)
    message = (await _as_shown(ctx, letter)).message(ctx)
    await ctx.store.redis.set(_sent_key(letter), 1, ex=_DAY)  # first, in case we do not come back
    try:
        refused = await sending.send(ctx, letter.access, message, letter.everyone)
    except ToolError as error:
        if not isinstance(error, sending.MayHaveGone):
            await ctx.store.redis.delete(_sent_key(letter))
        raise
    if letter.answers and letter.access.name.lower() not in letter.answers.addresses("from"):
        await tidying.mark_answered(ctx, reply_to)
    reached = ", ".join(one for one in letter.everyone if one not in refused)
    lines = [text("mail_sent", ctx.origin.language, to=reached)]
    lines += [text("mail_refused", ctx.origin.language, to=one) for one in refused]
    result = f"Sent to {reached}." + (
        f" The server refused {', '.join(refused)}." if refused else ""
    )
    return Done(result, Receipt(text="\n".join(lines)))


@tool(Colour.GREEN, effect=Effect.ADDS, safe_to_repeat=True, role=Role.MEMBER, family="mail")
async def draft_mail(
    ctx: ToolContext,
    to: list[str],
    subject: _Subject,
    body: _Body,
    cc: tuple[str, ...] = (),
    attachments: tuple[str, ...] = (),
    reply_to: str = "",
    sender: str = "",
) -> Done:
    """Like send_mail, but only save it in Drafts."""
    letter = await compose(ctx, to, subject, body, cc, attachments, reply_to, sender)
    message = letter.message(ctx)

    def save(box: Mailbox) -> None:
        drafts = box.folders.made(box.client, "drafts")
        append_once(
            box.client, drafts, message.as_bytes(), message["Message-ID"], r"\Draft", r"\Seen"
        )

    await in_mailbox(letter.access, save)
    to_whom = ", ".join(letter.everyone) or "—"
    # It is on their provider's server now, so what a page may have shaped is not left unseen.
    body_if_foreign = code_block(visible(letter.body)) if ctx.is_foreign(letter.body) else ""
    drafted = text("mail_drafted", ctx.origin.language, to=to_whom, subject=letter.subject)
    return Done("Saved in Drafts. Nothing was sent.", Receipt(text=drafted, aside=body_if_foreign))
