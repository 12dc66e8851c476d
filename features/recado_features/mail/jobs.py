"""Watches, rules, awaited answers, the brief's section and undoing. None of it calls a model."""

import logging
from datetime import UTC, datetime, timedelta

from recado_core.brief import Day, Unavailable, supplies
from recado_core.mailbox import inbox, outbox
from recado_core.oversight import undo
from recado_core.schedules import stored
from recado_core.schedules.schedule import Schedule
from recado_core.text.catalogue import label, text
from recado_core.text.markdown import Markdown
from recado_features.accounts import strangers
from recado_features.accounts.access import Access, connected, for_the_person, from_each
from recado_features.accounts.connection import ConnectionKind
from recado_features.mail import (
    AWAITED,
    FILE,
    RULE,
    TO_ANSWER,
    UNARCHIVE,
    UNMARK,
    WATCH,
    Unarchive,
    Unfiled,
    Unmark,
    arrivals,
    sending,
    tidying,
    unanswered,
)
from recado_features.mail.mailbox import Mail, Mailbox, owner_of
from recado_features.mail.opening import in_mailbox
from recado_features.mail.queries import Condition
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


@runs(WATCH)
async def look_for_new_mail(ctx: JobContext, watch: Schedule) -> None:
    wanted = WATCH.details(watch)
    look = await arrivals.look(ctx, watch, wanted)
    if look.matched:
        _tell(ctx, watch, look.matched)
    if look.matched and wanted.once:
        stored.remove(ctx.batch, watch)
    elif wanted.but(**look.progress) != wanted:
        stored.save(ctx.batch, WATCH.changed(watch, **look.progress))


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


def _with_its_address(one: Mail) -> Markdown:
    address = strangers.shown(min(one.addresses("from"), default="?"), 80)
    return Markdown(f"{_line(one)} ({address})")


def _line(one: Mail) -> Markdown:
    subject = strangers.shown(one.header("subject"), 50)
    return Markdown(f"**{strangers.shown(one.sender, 28)}**" + (f": {subject}" if subject else ""))


async def _watches(ctx: JobContext) -> list[Schedule]:
    """List the person's watches that are at work."""
    theirs = await stored.of(ctx.store, ctx.origin.audience)
    watches = (one for one in theirs if one.kind == WATCH.name and not one.paused)
    return [watch for watch in watches if not WATCH.details(watch).failing]


@runs(RULE)
async def apply_rule(ctx: JobContext, schedule: Schedule) -> None:
    rule = RULE.details(schedule)
    # What it does is part of the request that made it, so one undo takes back both.
    asked, language = ctx.origin.but(at=rule.asked_at), ctx.origin.language

    def act(access: Access, box: Mailbox, mails: list[Mail]) -> None:
        if rule.action == "archive":
            count, moved = tidying.archive(box, access, mails)
            undo.remember(
                ctx.batch, asked, UNARCHIVE, moved, label("mail_unarchive", language, count=count)
            )
        elif (marked := tidying.mark(box, mails, *tidying.STATES[rule.action])).ids:
            summary = label("mail_unmark", language, count=len(marked.ids))
            undo.remember(ctx.batch, asked, UNMARK, marked, summary)

    unwatched: dict[str, int] = {}  # a watch must see a mail before it leaves the inbox
    for watch in await _watches(ctx):
        for key, (_, first) in WATCH.details(watch).seen.items():
            unwatched[key] = min(first, unwatched.get(key, first))
    look = await arrivals.look(ctx, schedule, rule, act=act, short_of=unwatched)
    if rule.but(**look.progress) != rule:
        stored.save(ctx.batch, RULE.changed(schedule, **look.progress))


@runs(AWAITED)
async def look_for_the_answer(ctx: JobContext, schedule: Schedule) -> None:
    """Tell the person if no answer has come, or if that cannot be found out."""
    awaited, origin = AWAITED.details(schedule), schedule.origin
    since, language = datetime.fromtimestamp(awaited.since, UTC), origin.language

    def look(box: Mailbox) -> list[Mail]:
        theirs = unanswered.written_by(box, awaited.address, since)
        return theirs + unanswered.answered_by_another(
            box, awaited.message_id, awaited.subject, since
        )

    accesses = await connected(ctx, ConnectionKind.MAIL, patient=True)
    found, failed = await from_each(accesses, lambda access: in_mailbox(access, look))
    written = [one for one in found if awaited.address in one.addresses("from")]
    if any(unanswered.is_answer(one, awaited.message_id, awaited.subject) for one in written):
        return
    subject = strangers.shown(awaited.subject, 80)
    if failed or not accesses:
        why = for_the_person(failed, language) or label("mail_not_connected", language)
        lines = [text("mail_awaited_unknown", language, name=awaited.address, why=why)]
    elif others := [one for one in found if one not in written]:
        # It may be theirs from another address, or another receiver's. Only the person can tell.
        reply = _with_its_address(others[0])
        lines = [text("mail_awaited_elsewhere", language, name=awaited.address, mail=reply)]
    else:
        key = "mail_awaited_about" if subject else "mail_awaited_missing"
        lines = [text(key, language, name=awaited.address, subject=subject)]
    lines += [text("mail_awaited_other", language, mail=_line(one)) for one in written[:1]]
    outbox.reply(ctx.batch, origin, told := "\n".join(lines))
    tasks.add_to_history(ctx.batch, origin, "[An answer was due]", told, strangers.PROVENANCE)


@supplies(TO_ANSWER)
async def to_answer(ctx: JobContext, day: Day) -> list[str]:
    since, watches = day.now - timedelta(days=_WAITING_DAYS), await _watches(ctx)

    def look(box: Mailbox) -> list[tuple[int, Mail]]:
        watched: list[Condition] = [
            arrivals.wanted_by(WATCH.details(watch).queries, watch.zone) for watch in watches
        ]
        return unanswered.to_answer(box, since, watched)

    accesses = await connected(ctx, ConnectionKind.MAIL, patient=True)
    found, failed = await from_each(accesses, lambda access: in_mailbox(access, look))
    if failed and not found:
        raise Unavailable(for_the_person(failed, ctx.origin.language))
    found.sort(key=lambda pair: (pair[0], pair[1].at), reverse=True)
    # A stranger's list may be a shop's, so it gets only the room that is left.
    shown = (one for place, (urge, one) in enumerate(found) if urge or place < TO_ANSWER.most)
    return [*strangers.warning(failed, ctx.origin.language), *map(_line, shown)]


@handles(UNARCHIVE)
async def unarchive(ctx: JobContext, before: Unarchive) -> None:
    try:
        accesses = await connected(ctx, ConnectionKind.MAIL)
        if not (own := [one for one in accesses if one.connection.id == before.connection]):
            raise ToolError("it is no longer connected")
        await in_mailbox(own[0], lambda box: tidying.unarchive(box, before))
    except ToolError:
        ctx.say("mail_not_undone")


@handles(UNMARK)
async def unmark(ctx: JobContext, before: Unmark) -> None:
    def mark(box: Mailbox) -> None:
        tidying.mark(box, box.find_all(before.ids), before.flag, before.on)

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
