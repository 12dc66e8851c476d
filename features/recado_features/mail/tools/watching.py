"""Asking to be told when some mail comes."""

from typing import Annotated

from pydantic import Field

from recado_core.mailbox.receipts import Receipt
from recado_core.people import Role
from recado_core.schedules import changes
from recado_core.schedules.schedule import Schedule
from recado_core.text.catalogue import text
from recado_features.accounts.access import required
from recado_features.accounts.connection import ConnectionKind
from recado_features.accounts.settings import ConnectionSettings
from recado_features.mail import WATCH, WantedMail, mailbox
from recado_features.mail.opening import in_mailbox
from recado_features.schedules import scheduling
from recado_features.schedules.taps import ScheduleTap
from recado_tools.context import ToolContext
from recado_tools.outcomes import Done
from recado_tools.tool import Availability, Colour, Effect, tool

_Queries = Annotated[list[Annotated[str, Field(max_length=200)]], Field(min_length=1, max_length=8)]


@tool(
    Colour.GREEN,
    effect=Effect.ADDS,
    safe_to_repeat=True,
    role=Role.MEMBER,
    family="mail",
    offer=Availability(schedules=True),
)
async def watch_mail(ctx: ToolContext, name: str, queries: _Queries, once: bool = False) -> Done:
    """Tell the person when new mail matches any of `queries`, which are as for search_mail, such
    as from:school. `name` is a few words, such as "Mail from the school"."""
    for query in queries:
        mailbox.criteria(query)  # so that a wrong one is refused now
    seen = {
        access.connection.id: await in_mailbox(access, mailbox.Mailbox.next_uid)
        for access in await required(ctx, ConnectionKind.MAIL)
    }
    watch = (
        Schedule(
            kind=WATCH.name,
            origin=ctx.origin,
            text=name.strip(),
            provenance=scheduling.carried(name, ctx.provenance),
            cron=f"*/{ctx.settings.section(ConnectionSettings).mail_check_minutes} * * * *",
            zone=ctx.asker.person.zone(ctx.settings).key,
            next_at=0,
        )
        .with_details(WantedMail(queries=tuple(queries), seen=seen, once=once))
        .from_now()
    )
    with scheduling.refusals_explained():
        await changes.create(ctx.batch, watch, ctx.origin)
    stop = ScheduleTap(action="delete", schedule=watch.id).button(ctx.label("mail_watch_stop"))
    key, matching = "mail_watch_once" if once else "mail_watch_saved", " · ".join(queries) or "*"
    saved = text(key, ctx.origin.language, name=watch.text, matching=matching)
    return Done(f"Watching, as {watch.id}.", Receipt(text=saved, buttons=(stop,), about=watch.text))
