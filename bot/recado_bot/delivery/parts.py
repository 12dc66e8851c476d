"""An outgoing message as the parts that a platform can take."""

import asyncio
from dataclasses import replace
from pathlib import Path

from recado_bot.adapters.base import Adapter, Part, Refused, TooBig
from recado_bot.rendering.markdown import render
from recado_bot.rendering.splitting import split
from recado_bot.rendering.styled import Styled, StyledSpan
from recado_core.identity import people
from recado_core.mailbox.messages import File, Outgoing
from recado_core.storage.store import Store
from recado_core.text.markdown import shorten


async def mentions_in(store: Store, message: Outgoing) -> Styled:
    """The names that begin a group's message. Each pings its person's account on that app."""
    found, prefix = Styled(""), f"{message.chat.platform}:"
    for given in () if message.chat.private else dict.fromkeys(message.notifies):
        person = await people.by_account(store, given)
        accounts = (given, *(person.accounts if person else ()))
        user = next((a.removeprefix(prefix) for a in accounts if a.startswith(prefix)), None)
        if user and user not in found.mentioned:
            name = shorten(person.name if person else user, 60) or user
            found += Styled(f"{name} ", (StyledSpan("mention", 0, len(name), user),))
    return found


def text_parts(message: Outgoing, mentions: Styled, adapter: Adapter) -> list[Part]:
    """The buttons go on the last part."""
    whole = render(message.text)
    if not whole.text.strip():  # all markup, such as a lone "#"
        whole = Styled(message.text)
    if mentions.text and any(s.start == 0 and s.style in ("block", "quote") for s in whole.spans):
        mentions += Styled("\n")
    bodies = split(mentions + whole, adapter.fits)
    parts = [
        Part(f"{message.id}-{n}", body, silent=message.silent) for n, body in enumerate(bodies)
    ]
    if parts:
        parts[-1] = replace(parts[-1], buttons=message.buttons)
    if parts and not mentions.text:  # a reply would also ping whoever it replies to
        parts[0] = replace(parts[0], reply_to=message.reply_to)
    return parts


async def file_part(message: Outgoing, adapter: Adapter, files_dir: Path) -> Part:
    """Make the part that carries a message's file.

    If there is text too, that is what the phone announces.
    """
    assert message.file
    content = await asyncio.to_thread(_read, message.file, files_dir, adapter.limits.upload_bytes)
    return Part(
        key=f"{message.id}-f",
        body=Styled(""),
        file=(message.file.name, content),
        voice=message.file.voice,
        reply_to=None if message.text else message.reply_to,
        silent=message.silent or bool(message.text),
    )


def _read(file: File, files_dir: Path, limit: int) -> bytes:
    if file.path is None:
        return (file.text or "").encode()
    path = files_dir.resolve() / file.path
    if path.resolve() != path:
        raise Refused.of("cause_link")
    try:
        if path.stat().st_size > limit:
            raise TooBig.of("cause_size", value=limit // 2**20)
        return path.read_bytes()
    except OSError as error:
        raise Refused(error.strerror) from None
