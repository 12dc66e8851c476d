"""Adding a connection. It is tried first, and kept only if it works."""

import time
from dataclasses import replace

from recado_core.mailbox import inbox
from recado_core.oversight import audit
from recado_core.storage import sealing
from recado_core.storage.collection import Full
from recado_core.text.catalogue import label, text
from recado_core.text.markdown import Markdown, shorten
from recado_features.accounts import (
    SIGN_IN,
    SigningIn,
    connection,
    discovery,
    outlook,
    problems,
    requests,
)
from recado_features.accounts.access import Access, NotWorking
from recado_features.accounts.addresses import calendar_url, server_url
from recado_features.accounts.connection import CONNECTIONS, Connection, ConnectionKind, Secrets
from recado_features.accounts.probes import check_reading, check_sending
from recado_features.accounts.requests import ConnectRequest, StopConnectingTap
from recado_features.accounts.settings import ConnectionSettings
from recado_tools.tool import ToolError
from recado_workers.runtime.jobs import JobContext


def await_more(ctx: JobContext, start: str) -> None:
    requests.await_more(ctx.batch, ctx.settings, ctx.origin.account, start)


def _ask_for_more(ctx: JobContext, start: str, asking: str) -> None:
    await_more(ctx, start)
    cancel = StopConnectingTap().button(label("connect_button_cancel", ctx.origin.language))
    ctx.reply(asking, buttons=[[cancel]])


async def add_mailbox(ctx: JobContext, typed: ConnectRequest) -> None:
    address, language = typed.address, ctx.origin.language
    try:
        servers = {protocol: server_url(url, protocol) for protocol, url in typed.servers.items()}
        provider = await discovery.find(ctx.resources, address, **servers)
    except (ValueError, NotWorking):
        return ctx.say("connect_name_servers", address=Markdown(address.replace("`", "")))
    mailbox = connection.mailbox(address, provider.imap, provider.smtp)
    if provider.outlook:
        requests.await_nothing(ctx.batch, ctx.origin.account)
        return await _begin_at_microsoft(ctx, mailbox)
    start = " ".join([address, *servers.values()])
    asking = text("connect_password", language, start=Markdown(start.replace("`", "")))
    asking = Markdown(f"{text(f'connect_help_{provider.name}', language)}\n\n{asking}")
    if not typed.password:
        return _ask_for_more(ctx, start, asking)
    # Google and Yahoo show an app password in groups, and the spaces are no part of it.
    grouped = provider.name in ("gmail", "yahoo")
    password = "".join(typed.password.split()) if grouped else typed.password
    failure = await keep(ctx, mailbox, Secrets(password=password))
    if failure == "refused":
        _ask_for_more(ctx, start, asking)
    elif not failure and provider.calendar:
        await add_calendar(ctx, replace(typed, url=provider.calendar, user=address))
    elif not failure and provider.name == "gmail":
        ctx.say("connect_google_calendar")


async def add_calendar(ctx: JobContext, typed: ConnectRequest) -> None:
    try:
        url = calendar_url(typed.url)
    except ValueError:
        return ctx.say("connect_not_understood")
    login = text("connect_calendar_login", ctx.origin.language)
    if typed.user and not typed.password:
        return _ask_for_more(ctx, f"{url} {typed.user}", login)
    secrets = Secrets(url=url, password=typed.password)
    failure = await keep(ctx, connection.calendar(url, typed.user), secrets)
    if failure == "refused" and typed.user:
        _ask_for_more(ctx, f"{url} {typed.user}", login)
    elif failure in ("refused", "no_calendar") and not typed.user:
        ctx.reply(login)


async def keep(ctx: JobContext, new: Connection, secrets: Secrets) -> str | None:
    """Try a connection and keep it, tell the person how it went, and return the reason for a
    failure.
    """
    language, stored = ctx.origin.language, ctx.data(CONNECTIONS)
    new = new.with_secrets(ctx.settings, secrets).but(account=ctx.origin.account)
    access = Access(ctx.resources, new)
    try:
        reached = await check_reading(access)
        if old := await stored.get(new.id):
            stored.put(new.but(revision=old.revision, at=old.at))
        else:
            await stored.add(new)
    except Full:
        ctx.say("connect_too_many", most=CONNECTIONS.most)
        return "full"
    except ToolError as error:
        ctx.say("connect_failed", name=new.name, why=_why(error, language))
        return getattr(error, "reason", "unreachable")
    problems.clear(ctx.batch, new)
    requests.await_nothing(ctx.batch, ctx.origin.account)
    audit.note(ctx.batch, ctx.origin, "settings", f"{new.kind} connected", new.name)
    names = shorten(", ".join(reached.names), 200)
    if new.kind is ConnectionKind.MAIL:
        lines = [text("connected_mail", language, name=new.name)]
    else:
        writable = reached.is_writable
        lines = [text("connected_calendar" if writable else "connected_feed", language, name=names)]
    try:
        await check_sending(access)
    except ToolError as error:
        lines.append(text("connected_cannot_send", language, why=_why(error, language)))
    if not new.outlook:
        lines.append(text("connected_secret", language))
    ctx.reply("\n\n".join(lines))
    return None


def _why(error: ToolError, language: str) -> str:
    return (
        label(f"connection_{error.reason}", language)
        if isinstance(error, NotWorking)
        else str(error)
    )


async def _begin_at_microsoft(ctx: JobContext, mailbox: Connection) -> None:
    if not ctx.settings.section(ConnectionSettings).outlook_client_id:
        return ctx.say("connect_outlook_unregistered")
    try:
        answer = await outlook.begin(ctx.resources)
    except NotWorking as error:
        return ctx.say("connect_failed", name=mailbox.name, why=_why(error, ctx.origin.language))
    if "error" in answer:
        return ctx.say("connect_outlook_unregistered")
    ctx.say("connect_outlook", url=answer["verification_uri"], code=Markdown(answer["user_code"]))
    waiting = SigningIn(
        address=mailbox.name,
        imap_url=mailbox.imap_url,
        smtp_url=mailbox.smtp_url,
        device_code=sealing.seal(ctx.settings, answer["device_code"]),
        every=answer.get("interval", 5),
        until=time.time() + float(answer["expires_in"]),
    )
    look_again(ctx, waiting)


def look_again(ctx: JobContext, waiting: SigningIn) -> None:
    job = SIGN_IN.job(ctx.origin, waiting)
    inbox.post_later(ctx.batch, ctx.locked.conversation, job, waiting.every)
