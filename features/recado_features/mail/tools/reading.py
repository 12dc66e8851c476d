"""Searching and reading mail. Its links are a stranger's, so none counts as found."""

import re
from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime
from functools import partial
from typing import Annotated

from pydantic import Field

from recado_core.errors import Unreadable
from recado_core.people import Role
from recado_core.process import clock
from recado_core.text.markdown import shorten
from recado_core.transcript import Mark
from recado_features.accounts.access import Access, for_the_model, from_each, required
from recado_features.accounts.connection import ConnectionKind
from recado_features.mail import mailbox, queries, searching, threads
from recado_features.mail.mailbox import Mail, Mailbox
from recado_features.mail.opening import attached, in_mailbox, unpack
from recado_features.mail.queries import Flag, Joined, Not
from recado_features.mail.searching import Matches, Place
from recado_tools import outgoing
from recado_tools.context import ToolContext
from recado_tools.documents.reading import text_of
from recado_tools.formats import events, mail
from recado_tools.tool import Colour, Effect, ToolError, tool

_FOUND, _IN_A_THREAD = 25, 100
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
async def search_mail(
    ctx: ToolContext, query: str = "", unread: bool = False, page: str = ""
) -> str:
    """Search received and sent mail, newest first. All words must match, accents too, so use few.
    Also takes OR from: to: subject: after:2026-01-31 before: in:inbox has:attachment. With no
    query, the latest."""
    accesses, after = await required(ctx, ConnectionKind.MAIL), _place_in(page)
    now = datetime.fromtimestamp(clock.now(), ctx.asker.person.zone(ctx.settings))
    queries.parse(query, now)  # so that a wrong one is refused as such
    in_the_inbox = unread and not query.strip(" *")

    def look(box: Mailbox) -> list[Matches]:
        wanted = queries.parse("in:inbox" if in_the_inbox else query, now, box.address)
        if unread:
            wanted = replace(wanted, condition=Joined("and", (wanted.condition, Not(Flag("seen")))))
        return [searching.search(box, wanted, _FOUND, after)]

    results, failed = await from_each(accesses, lambda access: in_mailbox(access, look))
    notes = for_the_model(accesses, failed)
    notes += [f"({gap}.)" for matches in results for gap in matches.gaps]
    newest = (one for matches in results for one in matches.newest)
    shown = sorted(newest, key=searching.place_of, reverse=True)[:_FOUND]
    total, where = sum(m.total for m in results), " in the inbox" if in_the_inbox else ""
    if not total:
        nothing = f"No mail{where} matches{' in what was searched' if notes else ''}."
        return "\n".join([nothing, *notes])
    passed = sum(matches.passed for matches in results)
    if shown and (left := total - passed - len(shown)) > 0:
        following = f"{int(shown[-1].at.timestamp())}.{shown[-1].id}"
        notes.append(f'({left} more. For the next, repeat this search with page="{following}".)')
    # The first are shown at length, which often saves reading them.
    entries = [
        _entry(ctx, accesses, one, 900 if place < 3 and not page else 160)
        for place, one in enumerate(shown)
    ]
    count = f"Matches{where}: {total}. Shown here: {len(shown)}."
    return _without_passwords("\n".join([count, *entries, *notes]), accesses)


def _place_in(page: str) -> Place | None:
    """Read where the last page ended. That holds even if its mails have been moved or marked since."""
    if not page:
        return None
    if not (parts := re.fullmatch(r"(-?\d+)\.([0-9a-f]{11}-(\d+))", page.strip())):
        raise ToolError("`page` must be as the last result gave it, or empty for the first.")
    return int(parts[1]), int(parts[3]), parts[2]


def _entry(ctx: ToolContext, accesses: Sequence[Access], one: Mail, chars: int) -> str:
    own = mailbox.owner_of(accesses, one.id).name
    who = f"from {_named(one, 'from')}"
    if _is_draft(one):
        who = f"to {_named(one, 'to')}"
    elif own.lower() in one.addresses("from") and one.place != "inbox":
        who = f"sent to {_named(one, 'to')}"
    facts = [_when(ctx, one), shorten(who, 160), *_states(one), *[own] * (len(accesses) > 1)]
    subject = shorten(one.header("subject"), 200) or "(no subject)"
    return f"[{one.id}] {' · '.join(facts)} · {subject}\n  > {mail.preview(one.start, chars)}"


def _is_draft(one: Mail) -> bool:
    return one.place == "drafts" or r"\draft" in one.flags


def _states(one: Mail) -> list[str]:
    states = {
        "unread": r"\seen" not in one.flags,
        "answered": r"\answered" in one.flags,
        "flagged": r"\flagged" in one.flags,
        "attachments": mail.has_files(one.start),
        "mailing list": bool(one.header("list-unsubscribe")),
        "a draft, not sent": _is_draft(one),
        f"in {one.place}": one.place != "drafts",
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

    def fetch(box: Mailbox) -> tuple[int, list[tuple[Mail, bytes]]]:
        if not thread:
            return 0, [box.whole(id)]
        mails = threads.of(box, box.find(id))
        kept = mails[-_IN_A_THREAD:]
        return len(mails) - len(kept), [
            box.whole(one.id) if one.size <= mailbox.LARGEST else (one, b"") for one in kept
        ]

    left_out, mails = await in_mailbox(access, fetch)
    shown = [f"({left_out} earlier mails of this thread are left out.)"] if left_out else []
    shown += [await _whole(ctx, one, content, quoted) for one, content in mails]
    return _page(_without_passwords("\n\n".join(shown), [access]), offset)


async def _whole(ctx: ToolContext, one: Mail, content: bytes, quoted: bool) -> str:
    """Show a mail. One that cannot be read says so, and spoils no other in its thread."""
    lines = [f"[{one.id}] {' · '.join([_when(ctx, one), *_states(one)])}"]
    lines += [
        f"{h}: {n}" for h in ("From", "Reply-To", "To", "Cc") if (n := _named(one, h.lower()))
    ]
    lines.append(f"Subject: {one.header('subject')}")
    try:
        if not content:
            raise ToolError("its text was not read: it is too large, or the server gave none.")
        body = await unpack(ctx, mail.body, content)
    except ToolError as error:
        return "\n".join([*lines, f"({error})"])
    lines += [f"Attachment: {p['name']} ({p['size']} bytes)" for p in body["attachments"][:50]]
    lines += await _about_its_event(ctx, body["calendar"])
    text = body["text"] if quoted else body["without_history"]
    return "\n".join([*lines, "", text or "(no text)"])


async def _about_its_event(ctx: ToolContext, calendar: str) -> list[str]:
    named = re.search(r"(?im)^METHOD:(REQUEST|CANCEL)", calendar)
    if named is None:
        return []
    zone = ctx.asker.person.zone(ctx.settings).key
    try:
        when = await unpack(ctx, events.announced, calendar.encode(), zone=zone)
    except ToolError as error:
        return [f"(It is about an event, but {error})"]
    if named[1].upper() == "CANCEL":
        return [f"It cancels the event of {when}. If their calendar still has it, cancel_event."]
    return [f"It invites them for {when}. answer_invitation(id, answer: yes|no|maybe) answers."]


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
            return _page(await unpack(ctx, mail.as_enclosed, content), offset)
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
