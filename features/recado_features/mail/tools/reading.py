"""Searching and reading mail. Its links are a stranger's, so none counts as found."""

from collections.abc import Sequence
from functools import partial
from typing import Annotated

from pydantic import Field

from recado_core.errors import Unreadable
from recado_core.people import Role
from recado_core.text.markdown import shorten
from recado_core.transcript import Mark
from recado_features.accounts.access import Access, for_the_model, from_each, required
from recado_features.accounts.connection import ConnectionKind
from recado_features.mail import mailbox
from recado_features.mail.folders import INBOX
from recado_features.mail.mailbox import Mail, Mailbox
from recado_features.mail.opening import attached, in_mailbox, unpack
from recado_tools import outgoing
from recado_tools.context import ToolContext
from recado_tools.documents.reading import text_of
from recado_tools.formats import mail
from recado_tools.tool import Colour, Effect, ToolError, tool

_FOUND, _IN_A_THREAD = 25, 12
_PAGE_CHARS = 15_000
_Offset = Annotated[int, Field(ge=0)]
_reader = partial(
    tool,
    Colour.GREEN,
    safe_to_repeat=True,
    marks=[Mark.PRIVATE, Mark.UNTRUSTED],
    role=Role.MEMBER,
    family="mail",
    effect=Effect.READS,
)


@_reader()
async def search_mail(ctx: ToolContext, query: str = "", unread: bool = False) -> str:
    """Search received and sent mail, newest first. All words must match, so use few. Also takes
    from: to: subject: after:2026-01-31 before:. With no query, the latest."""
    accesses, wanted = await required(ctx, ConnectionKind.MAIL), mailbox.criteria(query)

    def look(box: Mailbox) -> list[Mail]:
        folders = [INBOX] if unread and not wanted else box.folders.searched
        return box.newest(folders, [*wanted, *["UNSEEN"] * unread], _FOUND + 1)

    found, failed = await from_each(accesses, lambda access: in_mailbox(access, look))
    notes = for_the_model(accesses, failed)
    found.sort(key=lambda one: one.at, reverse=True)
    if len(found) > _FOUND:
        notes.append("(There are more. Narrow the search, or add before:DATE.)")
    # The first are shown at length, which often saves reading them.
    entries = [
        _entry(ctx, accesses, one, 900 if place < 3 else 160)
        for place, one in enumerate(found[:_FOUND])
    ]
    return _without_passwords("\n".join([*(entries or ["No mail matches."]), *notes]), accesses)


def _entry(ctx: ToolContext, accesses: Sequence[Access], one: Mail, chars: int) -> str:
    own = mailbox.owner_of(accesses, one.id).connection.name
    who = f"from {_named(one, 'from')}"
    if own.lower() in one.addresses("from"):
        who = f"sent to {_named(one, 'to')}"
    facts = [_when(ctx, one), shorten(who, 160), *_states(one), *[own] * (len(accesses) > 1)]
    subject = shorten(one.header("subject"), 200) or "(no subject)"
    return f"[{one.id}] {' · '.join(facts)} · {subject}\n  > {mail.preview(one.start, chars)}"


def _states(one: Mail) -> list[str]:
    states = {
        "unread": r"\seen" not in one.flags,
        "answered": r"\answered" in one.flags,
        "flagged": r"\flagged" in one.flags,
        "attachments": one.start.get_content_type() == "multipart/mixed",
        f"in {one.folder}": one.folder != INBOX,
    }
    return [state for state, holds in states.items() if holds]


def _when(ctx: ToolContext, one: Mail) -> str:
    return f"{one.at.astimezone(ctx.asker.person.zone(ctx.settings)):%a %Y-%m-%d %H:%M}"


def _named(one: Mail, header: str) -> str:
    return ", ".join(f"{name} <{at}>" if name else at for name, at in one.people(header)[:50])


@_reader()
async def read_mail(
    ctx: ToolContext, id: str, thread: bool = False, quoted: bool = False, offset: _Offset = 0
) -> str:
    """Read a mail, or its whole thread. `quoted` keeps long quoted history."""
    access = mailbox.owner_of(await required(ctx, ConnectionKind.MAIL), id)

    def fetch(box: Mailbox) -> list[tuple[Mail, bytes]]:
        ids = [one.id for one in box.thread(id, _IN_A_THREAD)] if thread else [id]
        return [box.whole(one) for one in ids]

    shown = []
    for one, content in await in_mailbox(access, fetch):
        body = await unpack(ctx, mail.body, content)
        lines = [f"[{one.id}] {' · '.join([_when(ctx, one), *_states(one)])}"]
        lines += [
            f"{h}: {n}" for h in ("From", "Reply-To", "To", "Cc") if (n := _named(one, h.lower()))
        ]
        lines.append(f"Subject: {one.header('subject')}")
        lines += [f"Attachment: {p['name']} ({p['size']} bytes)" for p in body["attachments"][:50]]
        text = body["text"] if quoted else body["without_history"]
        shown.append("\n".join([*lines, "", text or "(no text)"]))
    return _page(_without_passwords("\n\n".join(shown), [access]), offset)


@_reader()
async def open_attachment(
    ctx: ToolContext, id: str, name: str, to_chat: bool = False, offset: _Offset = 0
) -> str:
    """Read an attachment of a mail; or with `to_chat`, give the person the file."""
    content = await attached(ctx, id, name)
    if not content:
        raise ToolError("it is empty.")
    if to_chat:
        await outgoing.send(ctx, name, content)
        return "It is on its way to the chat."
    try:
        if name.lower().endswith(".eml"):
            return _page((await unpack(ctx, mail.body, content))["text"], offset)
        return _page(await text_of(ctx.resources, content, name), offset)
    except Unreadable as error:
        raise ToolError(f"it cannot be read: {error}. `to_chat` sends it to the person.") from None


def _page(text: str, offset: int) -> str:
    end = offset + _PAGE_CHARS
    more = f"\n[{len(text) - end} more characters: read again with offset={end}]"
    return (text[offset:end] or "(nothing here)") + (more if end < len(text) else "")


def _without_passwords(text: str, accesses: Sequence[Access]) -> str:
    """Some providers put it in their welcome."""
    for access in accesses:
        if len(password := access.password_if_known) >= 8:
            text = text.replace(password, "[secret]")
    return text
