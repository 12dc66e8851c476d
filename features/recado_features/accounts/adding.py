"""Adding a connection. It is tried first, and kept only if it works."""

import itertools
import time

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
    google,
    outlook,
    problems,
    providers,
    requests,
)
from recado_features.accounts.access import Access, NotWorking
from recado_features.accounts.addresses import calendar_url, server_url
from recado_features.accounts.connection import CONNECTIONS, Connection, ConnectionKind, Secrets
from recado_features.accounts.probes import Reached, check_reading, check_sending
from recado_features.accounts.providers import Provider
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
        return await _begin_at_microsoft(ctx, mailbox, provider)
    start = " ".join([address, *servers.values()])
    asking = text("connect_password", language, start=Markdown(start.replace("`", "")))
    asking = Markdown(f"{providers.preparation(provider, language)}\n\n{asking}")
    if not typed.password:
        return _ask_for_more(ctx, start, asking)
    password = provider.password_from(typed.password)
    failure = await keep(ctx, mailbox, Secrets(password=password))
    if failure in ("refused", "imap_off"):
        _ask_for_more(ctx, start, asking)
    elif not failure and provider.calendar:
        secrets = Secrets(url=providers.url_for(provider.calendar, address), password=password)
        if provider.google:
            await _add_google_calendar(ctx, address, secrets)
        else:
            await keep(ctx, connection.calendar(secrets.url, address), secrets, follows=True)


async def _add_google_calendar(ctx: JobContext, address: str, secrets: Secrets) -> None:
    """Try the app password, which Google takes for some accounts. Otherwise offer the next way."""
    calendar = google.calendar(address, "password")
    try:
        await _store(ctx, calendar, secrets)
    except Full:
        return ctx.say("connect_too_many", most=CONNECTIONS.most)
    except ToolError as error:
        ctx.say("connect_google_refused", why=error)
        present = await ctx.data(CONNECTIONS).get(calendar.id)
        if not (present and present.google == "sign_in"):
            await offer_google(ctx, address)
    else:
        ctx.say("connected_google_password")


async def offer_google(ctx: JobContext, address: str) -> None:
    """Offer Google's sign-in if the operator has a client for it, and otherwise the feed."""
    if not google.is_offered(ctx.settings):
        await_more(ctx, "")
        return ctx.say("connect_google_calendar")
    theirs = await connection.of(ctx.store, ctx.settings, ctx.asker.person)
    known = [one.user for one in theirs if one.google and one.user]
    known += [one.name for one in theirs if providers.of(ctx.settings, one).google]
    if not (address := address or next(iter(known), "")):
        return ctx.say("connect_google_which")
    await_more(ctx, "")
    link = google.begin(ctx.batch, ctx.settings, ctx.origin.account, address)
    ctx.say("connect_google_sign_in", url=Markdown(link))


async def finish_at_google(ctx: JobContext, reached: str) -> None:
    try:
        signed_in = await google.finish(ctx.batch, ctx.settings, ctx.origin.account, reached)
    except NotWorking as error:
        return ctx.say("connect_failed", name="Google Calendar", why=error)
    if signed_in is None:
        return ctx.say("connect_google_ended")
    address, token = signed_in
    url = providers.url_for(providers.google(ctx.settings).calendar, address)
    calendar = google.calendar(address, "sign_in")
    if await keep(ctx, calendar, Secrets(url=url, password=token), follows=True) == "no_calendar":
        ctx.say("connect_google_no_calendar", address=address)


async def add_calendar(ctx: JobContext, typed: ConnectRequest) -> None:
    try:
        url = calendar_url(typed.url)
    except ValueError:
        return ctx.say("connect_not_understood")
    login = text("connect_calendar_login", ctx.origin.language)
    if typed.user and not typed.password:
        return _ask_for_more(ctx, f"{url} {typed.user}", login)
    secrets = Secrets(url=url, password=typed.password)
    calendar = connection.calendar(url, typed.user)
    if google.is_feed(ctx.settings, url):
        calendar = calendar.but(google="feed")
    failure = await keep(ctx, calendar, secrets)
    if failure == "refused" and typed.user:
        _ask_for_more(ctx, f"{url} {typed.user}", login)
    elif failure in ("refused", "no_calendar") and not typed.user:
        ctx.reply(login)


async def _store(ctx: JobContext, new: Connection, secrets: Secrets) -> tuple[Access, Reached]:
    """Try a connection, and store it if it works. Raises `ToolError` or `Full`."""
    stored = ctx.data(CONNECTIONS)
    new = new.with_secrets(ctx.settings, secrets).but(account=ctx.origin.account)
    try:
        reached = await check_reading(Access(ctx.resources, new))
    except NotWorking as error:
        if error.reason != "no_calendar" or not new.user or new.google:
            raise
        new = new.but(kind=ConnectionKind.CONTACTS)  # the server may have only an address book
        try:
            reached = await check_reading(Access(ctx.resources, new))
        except NotWorking:
            raise error from None
    if new.kind is not ConnectionKind.MAIL:  # whose name is its address
        others = (one for one in await stored.all() if one.id != new.id and one.kind is new.kind)
        taken, own = (
            {one.name for one in others if one.user == new.user},
            reached.own_name or new.name,
        )
        names = itertools.chain([own], (f"{own} {number}" for number in itertools.count(2)))
        new = new.but(name=next(name for name in names if name not in taken))
    if old := await stored.get(new.id):
        stored.put(new.but(revision=old.revision, at=old.at))
    else:
        await stored.add(new)
    problems.clear(ctx.batch, new)
    requests.await_nothing(ctx.batch, ctx.origin.account)
    audit.note(ctx.batch, ctx.origin, "settings", f"{new.kind} connected", new.name)
    return Access(ctx.resources, new), reached


async def keep(
    ctx: JobContext, new: Connection, secrets: Secrets, *, follows: bool = False
) -> str | None:
    """Try a connection and keep it, tell the person how it went, and return the reason for a
    failure. One that `follows` another does not repeat what becomes of the password.
    """
    language = ctx.origin.language
    try:
        access, reached = await _store(ctx, new, secrets)
    except Full:
        ctx.say("connect_too_many", most=CONNECTIONS.most)
        return "full"
    except ToolError as error:
        ctx.say("connect_failed", name=new.name, why=error)
        return error.reason if isinstance(error, NotWorking) else "unreachable"
    lines = [_announcement(access.connection, reached, language)]
    try:
        await check_sending(access)
    except ToolError as error:
        lines.append(text("connected_cannot_send", language, why=error))
    if new.outlook:
        lines.append(text("connect_outlook_calendar", language))
    elif not follows:
        lines.append(text("connected_secret", language))
    ctx.reply("\n\n".join(lines))
    return None


def _announcement(new: Connection, reached: Reached, language: str) -> Markdown:
    if new.google:
        return text(f"connected_google_{new.google}", language)
    if new.kind is not ConnectionKind.CALENDAR:
        return text(f"connected_{new.kind}", language, name=new.name)
    key = "connected_calendar" if reached.is_writable else "connected_feed"
    names = new.name if reached.own_name else shorten(", ".join(reached.names), 200)
    return text(key, language, name=names)


async def _begin_at_microsoft(ctx: JobContext, mailbox: Connection, provider: Provider) -> None:
    if not ctx.settings.section(ConnectionSettings).outlook_client_id:
        return ctx.say("connect_outlook_unregistered")
    try:
        answer = await outlook.begin(ctx.resources)
    except NotWorking as error:
        return ctx.say("connect_failed", name=mailbox.name, why=error)
    if "error" in answer:
        return ctx.say("connect_outlook_unregistered")
    ctx.reply(providers.preparation(provider, ctx.origin.language))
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
