"""Leaving a mailing list in the way that its own headers name (RFC 2369 and 8058), after a tap."""

import asyncio
import contextlib
import hashlib
import re
from dataclasses import dataclass, replace
from typing import Annotated
from urllib.parse import unquote, urlsplit

import httpx
from pydantic import Field

from recado_core.mailbox.receipts import Receipt
from recado_core.oversight.approvals import Question
from recado_core.people import Role
from recado_core.text.catalogue import text
from recado_core.text.markdown import Markdown, shorten
from recado_core.transcript import Mark
from recado_features.accounts import strangers
from recado_features.accounts.access import Access
from recado_features.accounts.addresses import mail_address
from recado_features.mail import sending
from recado_features.mail.mailbox import Mail
from recado_features.mail.opening import in_mailbox, one_mailbox
from recado_tools.context import ToolContext
from recado_tools.outcomes import Done
from recado_tools.tool import Asking, Colour, ToolError, tool
from recado_tools.web.client import proxied_client, web_url
from recado_tools.web.errors import WebError
from recado_tools.web.proxy import REFUSAL_HEADER

_REMEMBERED_SECONDS = 14 * 86_400  # a list may take days to act, and after that we may ask again
_SECONDS = 20


@dataclass(frozen=True)
class _Exit:
    """The way out of one list: a request to `url`, or else a mail, or else a page to visit."""

    sender: str
    key: str  # under which it is noted that we have asked
    url: str = ""
    address: str = ""
    subject: str = ""
    body: str = ""
    page: str = ""


def _exit_of(access: Access, found: Mail) -> _Exit:
    sender = min(found.addresses("from"), default="?")
    whose = f"{access.connection.account} {access.name} {found.header('list-id') or sender}"
    way = _Exit(sender, f"mail:unsubscribed:{hashlib.sha256(whose.encode()).hexdigest()[:32]}")
    named = re.findall(r"<([^<>]+)>", "".join(found.header("list-unsubscribe").split()))
    pages = [url for url in named if re.match(r"(?i)https?://[\w.:-]+(/|\?|$)", url)]
    if pages and "one-click" in found.header("list-unsubscribe-post").lower():
        return replace(way, url=pages[0])
    for url in (url for url in named if url.lower().startswith("mailto:")):
        address, _, query = url[7:].partition("?")
        pairs = (pair.partition("=") for pair in query.split("&"))
        fields = {name.lower(): shorten(unquote(value), 300) for name, _, value in pairs}
        subject, body = (fields.get(name) or "unsubscribe" for name in ("subject", "body"))
        with contextlib.suppress(ValueError):  # a damaged address is no way out
            return replace(way, address=mail_address(unquote(address)), subject=subject, body=body)
    return replace(way, page=next(iter(pages), ""))


async def _exits(ctx: ToolContext, ids: list[str]) -> tuple[Access, list[_Exit], list[str]]:
    """Find the ways out that we can take, and word for the model why there are no others."""
    access = await one_mailbox(ctx, ids)
    mails = await in_mailbox(access, lambda box: box.find_all(ids))
    ways, notes = [], []
    for way in {way.key: way for way in (_exit_of(access, one) for one in mails)}.values():
        if await ctx.store.redis.exists(way.key):
            notes.append(f"{way.sender} has been asked already.")
        elif way.url or way.address:
            ways.append(way)
        elif way.page:
            notes.append(f"{way.sender} offers only a page, for the person to open: {way.page}")
        else:
            notes.append(
                f"{way.sender} names no way to unsubscribe in its headers. Its text may have a link "
                "for the person to open, and add_mail_rule can archive it."
            )
    if not ways:
        raise ToolError(" ".join(["nothing was sent.", *notes]))
    return access, ways, notes


async def _card(ctx: ToolContext, ids: list[str]) -> Question:
    _, ways, _ = await _exits(ctx, ids)
    lines = [
        ctx.label("mail_exit_by_request", name=way.sender, host=urlsplit(way.url).hostname)
        if way.url
        else ctx.label(
            "mail_exit_by_mail", name=way.sender, to=way.address, subject=way.subject, body=way.body
        )
        for way in ways
    ]
    names = shorten(", ".join(way.sender for way in ways), 250)
    return Question(title=ctx.label("mail_exit_ask", names=names), detail="\n".join(lines))


@tool(
    Colour.RED,
    marks=[Mark.OUTWARD, Mark.UNTRUSTED],
    role=Role.MEMBER,
    family="mail",
    asking=Asking(plan=_card, always=True),
)
async def unsubscribe(
    ctx: ToolContext, ids: Annotated[list[str], Field(min_length=1, max_length=30)]
) -> Done:
    """Leave the lists that these mails came from. The person approves it on a card."""
    access, ways, notes = await _exits(ctx, ids)
    lines: list[Markdown] = []
    for way in ways:
        name = strangers.shown(way.sender, 80)
        await ctx.store.redis.set(way.key, 1, ex=_REMEMBERED_SECONDS)  # first, in case of a crash
        try:
            await (_request(ctx, way.url) if way.url else _write(ctx, access, way))
        except ToolError as error:
            if not isinstance(error, sending.MayHaveGone):
                await ctx.store.redis.delete(way.key)
            lines.append(text("mail_exit_failed", ctx.origin.language, name=name, why=error))
            notes.append(f"{way.sender} failed: {error}")
        else:
            lines.append(text("mail_exit_done", ctx.origin.language, name=name))
            notes.append(f"{way.sender} was asked.")
    return Done("\n".join(notes), Receipt(text="\n".join(lines)))


async def _request(ctx: ToolContext, url: str) -> None:
    """Post the one-click form, through the address filter. The answer's body is not read."""
    form = {"List-Unsubscribe": "One-Click"}
    try:
        async with (
            asyncio.timeout(_SECONDS),
            await proxied_client(ctx.resources) as client,
            client.stream("POST", web_url(url), data=form) as answer,
        ):
            is_filtered = answer.status_code == 403 and REFUSAL_HEADER in answer.headers
    except WebError as error:
        raise ToolError(*error.args) from None
    except (httpx.HTTPError, OSError) as error:
        is_filtered = isinstance(error, httpx.ProxyError) and str(error).startswith("403")
        raise ToolError.of(
            "connection_private" if is_filtered else "connection_unreachable"
        ) from None
    if is_filtered:
        raise ToolError.of("connection_private")
    if not answer.is_success:
        raise ToolError.of("connection_answered", status=answer.status_code)


async def _write(ctx: ToolContext, access: Access, way: _Exit) -> None:
    message = sending.new_message(ctx, access, way.subject, way.body, about=way.key)
    message["To"] = way.address
    await sending.send(ctx, access, message, [way.address])
