"""/calendar: what the household sees, an address for a phone, and whose calendar it uses."""

import hashlib
from typing import Literal

from recado_core.mailbox.messages import Button
from recado_core.mailbox.taps import Tap
from recado_core.oversight import audit
from recado_core.text.catalogue import label, text
from recado_core.text.markdown import code_block, shorten
from recado_features.accounts import access
from recado_features.accounts.connection import ConnectionKind
from recado_features.calendar import CALENDAR, data, sharing, sources
from recado_features.calendar.calendar_servers import ConnectedCalendars
from recado_features.calendar.data import ChosenCalendar, Level, Subscription
from recado_features.household import home as household
from recado_tools.tool import ToolError
from recado_workers.runtime.jobs import JobContext, handles

_OFFERED = 8


class CalendarTap(Tap, kind="calendar"):
    action: Literal["share", "address", "revoke", "lend", "take_back"]
    choice: str = ""


@handles(CALENDAR)
async def show(ctx: JobContext) -> None:
    language, home, rows = ctx.origin.language, ctx.asker.home, []

    def button(key: str, tap: CalendarTap) -> Button:
        return tap.button(label(f"calendar_button_{key}", language))

    lines: list[str] = [text("calendar_about" if home else "calendar_about_own", language)]
    addresses = []
    if home:
        level = await data.level_of(ctx.store, ctx.asker.person, home.audience)
        lines.append(text(f"calendar_level_{level}", language))
        rows.append(
            [
                button(one, CalendarTap(action="share", choice=one))
                for one in Level
                if one is not level
            ]
        )
        addresses.append(button("household", CalendarTap(action="address", choice="household")))
        for chosen in await data.CHOSEN.of(ctx.store, home.audience):
            lines.append(text("calendar_lent", language, name=chosen.name))
            rows.append([button("take_back", CalendarTap(action="take_back"))])
        if await access.connected(ctx, ConnectionKind.CALENDAR):
            rows.append([button("lend", CalendarTap(action="lend"))])
    if not (home and await sources.kept_for_them(ctx).is_empty()):
        addresses.append(button("own", CalendarTap(action="address", choice="own")))
    rows += [addresses, [button("revoke", CalendarTap(action="revoke"))]]
    ctx.reply("\n\n".join(lines), buttons=rows)


@handles(CalendarTap)
async def press(ctx: JobContext, tap: CalendarTap) -> None:
    home = ctx.asker.home
    if tap.action == "share" and home and tap.choice in list(Level):
        ctx.reply(await sharing.set_level(ctx, home, Level(tap.choice)))
    elif not ctx.origin.chat.private:
        ctx.say("private_only")
    elif tap.action == "revoke":
        audit.note(ctx.batch, ctx.origin, "settings", "calendar's addresses revoked")
        ctx.say("calendar_revoked", count=await data.revoke(ctx.batch, ctx.asker.person))
    elif tap.action == "address" and tap.choice == "own":
        _give_an_address(ctx, Subscription(account=ctx.origin.account, calendar="own"))
    elif home is None:
        ctx.say("household_not_in_one")
    elif tap.action == "address":
        wanted = Subscription(
            account=ctx.origin.account, calendar="household", household=home.audience
        )
        _give_an_address(
            ctx, wanted, is_partial=bool(await data.CHOSEN.of(ctx.store, home.audience))
        )
    elif tap.action == "take_back":
        await sharing.choose(ctx, home, None)
        ctx.say("calendar_kept_again")
        await household.announce(ctx, home, "calendar_kept_again")
    else:
        await _lend(ctx, tap.choice)


def _give_an_address(
    ctx: JobContext, subscription: Subscription, *, is_partial: bool = False
) -> None:
    language = ctx.origin.language
    url = f"{ctx.settings.console_address}/calendars/{data.subscribe(ctx.batch, subscription)}.ics"
    audit.note(ctx.batch, ctx.origin, "settings", "calendar's address made", subscription.calendar)
    lines = [text("calendar_address", language, url=code_block(url))]
    lines += [text("calendar_address_partial", language)] if is_partial else []
    lines += [text("calendar_address_local", language)] if ctx.settings.console_url is None else []
    revoke = CalendarTap(action="revoke").button(label("calendar_button_revoke", language))
    ctx.reply("\n".join(lines), buttons=[[revoke]])


async def _lend(ctx: JobContext, choice: str) -> None:
    """Offer the asker's writable calendars, or take the one that they have chosen."""
    assert ctx.asker.home
    offered = {}
    for one in await access.connected(ctx, ConnectionKind.CALENDAR):
        try:
            async with ConnectedCalendars(one).session() as server:
                writable = [calendar for calendar in await server.calendars() if calendar.writable]
        except ToolError as error:
            return ctx.say("connect_failed", name=one.name, why=error)
        for calendar in writable:
            code = hashlib.sha256(calendar.url.encode()).hexdigest()[:12]
            offered[code] = ChosenCalendar(
                connection=one.connection.id, url=calendar.url, name=shorten(calendar.name, 40)
            )
    if chosen := offered.get(choice):
        await sharing.choose(ctx, ctx.asker.home, chosen)
        ctx.reply(
            text("calendar_lent", ctx.origin.language, name=chosen.name),
            rewrites=ctx.origin.message_id,
        )
        return await household.announce(ctx, ctx.asker.home, "calendar_lent", name=chosen.name)
    buttons = [
        CalendarTap(action="lend", choice=code).button(one.name) for code, one in offered.items()
    ]
    rows = [buttons[at : at + 2] for at in range(0, min(len(buttons), _OFFERED), 2)]
    ctx.reply(
        text("calendar_lend_which" if rows else "calendar_none_writable", ctx.origin.language),
        buttons=rows,
    )
