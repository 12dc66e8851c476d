"""Watching an inbox, the brief's section, and undoing. None of it calls a model."""

import logging
import re
from datetime import timedelta
from functools import partial

from recado_core.brief import Day, Unavailable, supplies
from recado_core.mailbox import inbox, outbox
from recado_core.schedules import stored
from recado_core.schedules.schedule import Schedule
from recado_core.text.catalogue import label, text
from recado_core.text.markdown import Markdown
from recado_features.accounts import strangers
from recado_features.accounts.access import Access, connected, for_the_person, from_each, polled
from recado_features.accounts.connection import ConnectionKind
from recado_features.mail import (
    FILE,
    TO_ANSWER,
    UNARCHIVE,
    UNMARK,
    WATCH,
    Unarchive,
    Unfiled,
    Unmark,
    sending,
    tidying,
)
from recado_features.mail.folders import INBOX
from recado_features.mail.mailbox import Mail, Mailbox, criteria, message_ids, owner_of
from recado_features.mail.opening import in_mailbox
from recado_features.schedules.taps import ScheduleTap
from recado_tools.formats import mail
from recado_tools.tool import ToolError
from recado_workers.runtime.jobs import JobContext, handles
from recado_workers.runtime.scheduler import runs
from recado_workers.turns import tasks

log = logging.getLogger(__name__)

_REFILED_SECONDS = 3600
_SHOWN = 5
_WAITING_DAYS = 4  # so that Friday's mail is still there on Monday
_NO_ONE = re.compile(
    r"(?i)no[-_.]?reply|do[-_.]?not[-_.]?reply|notif|newsletter|mailer-daemon|bounce"
)


@runs(WATCH)
async def look_for_new_mail(ctx: JobContext, watch: Schedule) -> None:
    wanted = WATCH.details(watch)
    seen = dict(wanted.seen)

    def look(key: str, box: Mailbox) -> list[Mail]:
        validity, coming = box.next_uid()
        known_validity, first = wanted.seen.get(key, (None, 0))
        found = []
        if validity == known_validity and coming > first:  # else there is nothing to compare with
            box.open(INBOX)
            span = ["UID", f"{first}:{coming - 1}"]
            uids = {
                uid for query in wanted.queries for uid in box.search([*span, *criteria(query)])
            }
            found = box.fetch(sorted(uids)[-100:])
        seen[key] = (validity, coming)
        return found

    accesses = await polled(ctx, ConnectionKind.MAIL)
    new, _ = await from_each(accesses, lambda a: in_mailbox(a, partial(look, a.connection.id)))
    if new:
        _tell(ctx, watch, new)
    if new and wanted.once:
        stored.remove(ctx.batch, watch)
    elif seen != wanted.seen:
        stored.save(ctx.batch, WATCH.changed(watch, seen=seen))


def _tell(ctx: JobContext, watch: Schedule, new: list[Mail]) -> None:
    origin, shown = watch.origin, new[-_SHOWN:]
    parts: list[str] = [text("mail_watch_news", origin.language, name=watch.text)]
    parts += [
        f"{_line(one)}\n{strangers.shown(mail.preview(one.start, 400), 200)}" for one in shown
    ]
    if len(new) > len(shown):
        parts.append(text("mail_watch_more", origin.language, count=len(new) - len(shown)))
    stop = ScheduleTap(action="delete", schedule=watch.id).button(
        label("mail_watch_stop", origin.language)
    )
    whole = "\n\n".join(part.strip() for part in parts)
    outbox.reply(ctx.batch, origin, whole, buttons=[] if WATCH.details(watch).once else [[stop]])
    occasion = f"[Mail came, with the ids {', '.join(one.id for one in shown)}]"
    tasks.add_to_history(ctx.batch, origin, occasion, whole, strangers.PROVENANCE)


def _line(one: Mail) -> Markdown:
    subject = strangers.shown(one.header("subject"), 50)
    return Markdown(f"**{strangers.shown(one.sender, 28)}**" + (f": {subject}" if subject else ""))


@supplies(TO_ANSWER)
async def to_answer(ctx: JobContext, day: Day) -> list[str]:
    since = day.now - timedelta(days=_WAITING_DAYS)

    def look(access: Access, box: Mailbox) -> list[tuple[int, Mail]]:
        lately: list[object] = ["SINCE", since.date()]
        sent = box.newest(filter(None, [box.folders.uses.get("sent")]), lately, 100)
        answered = {earlier for one in sent for earlier in one.answers}
        personal = [*lately, "UNANSWERED", "NOT", "HEADER", "List-Unsubscribe", ""]
        found = []
        for one in box.newest([INBOX], personal, 60):
            own = set(message_ids(one.header("message-id")))
            if one.at > since and not own & answered and (urge := _urge(one, access)):
                found.append((urge + box.has_written_to(min(one.addresses("from"))), one))
            answered |= {*one.answers}  # a thread counts once, by its newest
        return found

    accesses = await connected(ctx, ConnectionKind.MAIL, patient=True)
    found, failed = await from_each(accesses, lambda a: in_mailbox(a, partial(look, a)))
    if failed and not found:
        raise Unavailable(for_the_person(failed, ctx.origin.language))
    found.sort(key=lambda pair: (pair[0], pair[1].at), reverse=True)
    return [*strangers.warning(failed, ctx.origin.language), *(_line(one) for _, one in found)]


def _urge(one: Mail, access: Access) -> int:
    """How much it seems to want an answer: a person wrote it, and it asks, or has not been read."""
    senders, own = one.addresses("from"), access.connection.name.lower()
    automatic = (
        one.header("list-id")
        or one.header("auto-submitted").lower() not in ("", "no")
        or one.header("precedence").lower() in ("bulk", "list", "junk")
        or any(_NO_ONE.search(sender.partition("@")[0]) for sender in senders)
    )
    if (
        automatic
        or not senders
        or own in senders
        or own in one.addresses("cc") - one.addresses("to")
    ):
        return 0
    words = f"{one.header('subject')} {mail.preview(one.start, 1500)}"
    asks = bool(re.search(r"[?؟](?![\w=])|？", words))
    return 2 * asks + (r"\seen" not in one.flags) + 2 * (r"\flagged" in one.flags)


@handles(UNARCHIVE)
async def unarchive(ctx: JobContext, before: Unarchive) -> None:
    def bring_back(box: Mailbox) -> None:
        box.open(before.folder, to_change=True)
        uids = [
            uid for one in before.message_ids for uid in box.search(["HEADER", "Message-ID", one])
        ]
        if not uids:
            raise ToolError("it has been moved since")
        if before.folder == box.folders.uses.get("all"):
            box.client.copy(uids, INBOX)
        else:
            tidying.move(box, uids, INBOX)

    try:
        accesses = await connected(ctx, ConnectionKind.MAIL)
        if not (own := [one for one in accesses if one.connection.id == before.connection]):
            raise ToolError("it is no longer connected")
        await in_mailbox(own[0], bring_back)
    except ToolError:
        ctx.say("mail_not_undone")


@handles(UNMARK)
async def unmark(ctx: JobContext, before: Unmark) -> None:
    def mark(box: Mailbox) -> None:
        for one in before.ids:
            tidying.set_flag(box, box.find(one, to_change=True)[0], before.flag, before.on)

    try:
        await in_mailbox(owner_of(await connected(ctx, ConnectionKind.MAIL), before.ids[0]), mark)
    except ToolError:
        ctx.say("mail_not_undone")


@handles(FILE)
async def file_in_sent(ctx: JobContext, unfiled: Unfiled) -> None:
    """Put a sent mail in Sent. It is tried for as long as the copy is kept, which is a week."""
    for access in await connected(ctx, ConnectionKind.MAIL, patient=True):
        if access.connection.id == unfiled.connection:
            try:
                await sending.file(access, unfiled)
            except ToolError as error:
                log.info("A sent mail is still not filed: %s", error)
                inbox.post_later(ctx.batch, ctx.locked.conversation, ctx.job, _REFILED_SECONDS)
