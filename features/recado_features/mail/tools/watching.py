"""Having code mind the inbox: a watch, a rule, or an answer that is due."""

from datetime import datetime, time, timedelta
from functools import partial
from typing import Annotated, Any, Literal

from pydantic import Field

from recado_core.mailbox.receipts import Receipt
from recado_core.oversight import undo
from recado_core.people import Role
from recado_core.process import clock
from recado_core.schedules import changes
from recado_core.schedules.kinds import ScheduleKind
from recado_core.schedules.schedule import Schedule
from recado_core.text.catalogue import text
from recado_core.text.markdown import shorten
from recado_features.accounts.access import required
from recado_features.accounts.connection import ConnectionKind
from recado_features.accounts.settings import ConnectionSettings
from recado_features.mail import AWAITED, RULE, WATCH, AwaitedAnswer, arrivals, sending, unanswered
from recado_features.mail.mailbox import Mail, Mailbox, owner_of
from recado_features.mail.opening import in_mailbox
from recado_features.schedules import scheduling
from recado_features.schedules.taps import ScheduleTap
from recado_tools.context import ToolContext
from recado_tools.outcomes import Done
from recado_tools.tool import Availability, Colour, Effect, ToolError, tool

_Queries = Annotated[list[Annotated[str, Field(max_length=200)]], Field(min_length=1, max_length=8)]
_END_OF_DAY = time(18)
_LATELY = timedelta(days=30)
_scheduler = partial(
    tool,
    Colour.GREEN,
    effect=Effect.ADDS,
    safe_to_repeat=True,
    role=Role.MEMBER,
    family="mail",
    offer=Availability(schedules=True),
)


async def _start(
    ctx: ToolContext, kind: ScheduleKind[Any], name: str, queries: list[str], **details: object
) -> Schedule:
    """Start looking at the mail that comes from now on."""
    zone = ctx.asker.person.zone(ctx.settings).key
    arrivals.wanted_by(tuple(queries), zone)  # so that a wrong one is refused now
    seen = {
        access.connection.id: await in_mailbox(access, Mailbox.next_uid)
        for access in await required(ctx, ConnectionKind.MAIL)
    }
    schedule = Schedule(
        kind=kind.name,
        origin=ctx.origin,
        text=name.strip(),
        provenance=scheduling.carried(name, ctx.provenance),
        cron=f"*/{ctx.settings.section(ConnectionSettings).mail_check_minutes} * * * *",
        zone=zone,
        next_at=0,
    ).with_details(kind.holds(queries=tuple(queries), seen=seen, **details))
    with scheduling.refusals_explained():
        return await changes.create(ctx.batch, schedule.from_now(), ctx.origin)


@_scheduler()
async def watch_mail(ctx: ToolContext, name: str, queries: _Queries, once: bool = False) -> Done:
    """Tell the person when new mail matches any of `queries`, which are as for search_mail, such
    as from:school. `name` is a few words, such as "Mail from the school"."""
    watch = await _start(ctx, WATCH, name, queries, once=once)
    stop = ScheduleTap(action="delete", schedule=watch.id).button(ctx.label("mail_watch_stop"))
    key, matching = "mail_watch_once" if once else "mail_watch_saved", " · ".join(queries) or "*"
    saved = text(key, ctx.origin.language, name=watch.text, matching=matching)
    return Done(f"Watching, as {watch.id}.", Receipt(text=saved, buttons=(stop,), about=watch.text))


@_scheduler()
async def add_mail_rule(
    ctx: ToolContext,
    name: str,
    queries: _Queries,
    action: Literal["archive", "read", "flagged"] = "archive",
) -> Done:
    """From now on, archive or mark the new mail that matches any of `queries`."""
    if not all(query.lower().replace("in:inbox", "").strip(" *") for query in queries):
        raise ToolError("a rule needs a query that leaves some mail out, such as from:ADDRESS.")
    rule = await _start(ctx, RULE, name, queries, action=action, asked_at=ctx.origin.at)
    matching = " · ".join(queries)
    saved = text(f"mail_rule_{action}", ctx.origin.language, name=rule.text, matching=matching)
    return Done(
        f"Saved as {rule.id}. Mail that is here already is left as it is.",
        Receipt(text=saved, buttons=(undo.button(ctx.origin),), about=rule.text),
    )


@_scheduler()
async def expect_answer(ctx: ToolContext, address: str, by: str, id: str = "") -> Done | str:
    """Tell the person if `address` has not answered by an ISO date or time. `id` is the mail to be
    answered, by default the last that was sent there."""
    accesses = await required(ctx, ConnectionKind.MAIL)
    now = datetime.fromtimestamp(clock.now(), ctx.asker.person.zone(ctx.settings))
    address, due = sending.recipients([address])[0].lower(), _deadline(by, now)

    def look(box: Mailbox) -> list[tuple[Mail, bool]]:
        """Find the mail to be answered, and whether it has been."""
        if not (sent := box.find(id) if id else unanswered.last_sent(box, address, now - _LATELY)):
            return []
        written, subject = unanswered.written_by(box, address, sent.at), sent.header("subject")
        return [(sent, any(unanswered.is_answer(one, sent.message_id, subject) for one in written))]

    looked_in = [owner_of(accesses, id)] if id else accesses
    found = [pair for access in looked_in for pair in await in_mailbox(access, look)]
    sent, is_answered = max(found, key=lambda pair: pair[0].at, default=(None, False))
    if is_answered and id:
        return "They have answered it already, so nothing was set. search_mail finds the answer."
    awaited = AwaitedAnswer(address=address, since=now.timestamp())
    if sent and not is_answered:
        subject = shorten(sent.header("subject"), 300)
        awaited = awaited.but(
            since=sent.at.timestamp(), message_id=sent.message_id, subject=subject
        )
    name = ctx.label("mail_awaited_name", name=address)
    schedule = scheduling.drafted(ctx, AWAITED, name).but(next_at=due.timestamp())
    with scheduling.refusals_explained():
        schedule = await changes.create(ctx.batch, schedule.with_details(awaited), ctx.origin)
    remove = scheduling.remove_button(ctx, schedule)
    earlier = " They answered the last mail to them, so this waits for a new one."
    return Done(
        f"Saved as {schedule.id}, for {due:%a %Y-%m-%d %H:%M}.{earlier if is_answered else ''}",
        await scheduling.receipt(ctx, schedule, remove, is_new=False),
    )


def _deadline(given: str, now: datetime) -> datetime:
    try:
        due = datetime.fromisoformat(given := given.strip())
    except ValueError:
        raise ToolError("`by` must be like 2026-03-09 or 2026-03-09T14:30.") from None
    due = datetime.combine(due, _END_OF_DAY) if len(given) <= 10 else due
    if (
        not now
        < (due := due if due.tzinfo else due.replace(tzinfo=now.tzinfo))
        < now + 12 * _LATELY
    ):
        raise ToolError(f"`by` must be within the coming year. It is now {now:%Y-%m-%dT%H:%M}.")
    return due
