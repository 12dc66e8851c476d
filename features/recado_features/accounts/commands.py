"""/connect, once the gateway has sealed what was typed."""

from recado_core.identity.ids import MessageId
from recado_core.mailbox import conversations
from recado_core.mailbox.taps import Tap
from recado_core.oversight import audit, audit_log, traces
from recado_core.storage import sealing
from recado_core.text.catalogue import label, text
from recado_core.text.markdown import shorten
from recado_features.accounts import adding, connection, google, mcp_servers, problems, requests
from recado_features.accounts.access import Access
from recado_features.accounts.connection import CONNECTIONS
from recado_features.accounts.requests import StopConnectingTap
from recado_memory import history
from recado_tools.mcp.config import CALLBACK
from recado_tools.registry import all_tools
from recado_workers.runtime.jobs import JobContext, handles

_ICONS = {"mail": "✉️", "calendar": "📅", "contacts": "👥"}


@handles(requests.CONNECT)
async def connect(ctx: JobContext, sealed: requests.Sealed) -> None:
    try:
        said = sealing.unseal(ctx.settings, sealed.typed)
    except sealing.KeyLost:
        return ctx.say("connect_usage")
    typed = requests.parse(said)
    if typed.mcp is not None:
        await mcp_servers.begin(ctx, typed.mcp)
    elif typed.google is not None:
        await adding.offer_google(ctx, typed.google)
    elif google.ends_a_sign_in(typed.url):
        await adding.finish_at_google(ctx, typed.url)
    elif typed.url.startswith(CALLBACK):
        await mcp_servers.finish(ctx, typed.url)
    elif typed.url:
        await adding.add_calendar(ctx, typed)
    elif typed.address:
        await adding.add_mailbox(ctx, typed)
    else:
        adding.await_more(ctx, "")
        if said:
            ctx.say("connect_not_understood")
        await _show(ctx, await connection.of(ctx.store, ctx.settings, ctx.asker.person))


@handles(StopConnectingTap)
async def give_up(ctx: JobContext, _: StopConnectingTap) -> None:
    requests.await_nothing(ctx.batch, ctx.origin.account)
    ctx.reply(text("connect_cancelled", ctx.origin.language), rewrites=ctx.origin.message_id)


class DisconnectTap(Tap, kind="disconnect"):
    connection: str


@handles(DisconnectTap)
async def disconnect(ctx: JobContext, tap: DisconnectTap) -> None:
    if not ctx.origin.chat.private or not (one := await ctx.data(CONNECTIONS).get(tap.connection)):
        return ctx.say("button_outdated")
    ctx.data(CONNECTIONS).remove(one)
    problems.clear(ctx.batch, one)
    await _erase_what_was_read(ctx, one.kind)
    audit.note(ctx.batch, ctx.origin, "settings", f"{one.kind} disconnected", one.name)
    theirs = await connection.of(ctx.store, ctx.settings, ctx.asker.person)
    await _show(ctx, left := [other for other in theirs if other != one], ctx.origin.message_id)
    password = Access(ctx.resources, one).password_if_known
    sharing = (
        c for c in left if password and Access(ctx.resources, c).password_if_known == password
    )
    if other := next(sharing, None):
        return ctx.say("disconnected_password_kept", name=one.name, other=other.name)
    ctx.say("disconnected", name=one.name)


async def _erase_what_was_read(ctx: JobContext, kind: connection.ConnectionKind) -> None:
    """Erase copies of mail, events or contacts, so that none outlasts its connection."""
    families = (kind, connection.ConnectionKind.CONTACTS)
    tools = {name for name, tool in all_tools().items() if tool.family in families}
    audience, accounts = ctx.origin.audience, ctx.asker.person.accounts
    await traces.erase(ctx.batch, audience, lambda one: any(s.title in tools for s in one.steps))
    await audit_log.erase(
        ctx.batch, lambda event, _: event.action in tools and event.account in accounts
    )
    for conversation in await conversations.of(ctx.store, audience):
        await history.drop_results(ctx.batch, conversation, tools)


async def _show(
    ctx: JobContext, theirs: list[connection.Connection], rewrites: MessageId | None = None
) -> None:
    language, lines, rows = ctx.origin.language, [], []
    for one in theirs:
        name = f"{_ICONS[one.kind]} {one.name}" + (f" ({one.user})" if one.user else "")
        if problem := await problems.get(ctx.store, one):
            lines.append(problems.line(one, problem, language))
        else:
            key = "connection_from_settings" if one.by_operator else "connection_listed"
            key = f"connection_google_{one.google}" if one.google else key
            lines.append(text(key, language, name=name))
        if not one.by_operator:
            words = label("disconnect_button", language, name=shorten(name, 40))
            rows.append(DisconnectTap(connection=one.id).button(words))
    across = 1 if len(rows) <= 5 else 2  # Discord shows five rows of buttons
    ctx.reply(
        "\n".join([*lines, "", text("connect_usage", language)]).strip(),
        buttons=[rows[at : at + across] for at in range(0, len(rows), across)],
        rewrites=rewrites,
    )
