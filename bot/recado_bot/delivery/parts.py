"""An outgoing message as the parts that a platform can take."""

import asyncio
from dataclasses import replace
from pathlib import Path

from recado_bot.adapters.base import Adapter, Part, Refused, TooBig
from recado_bot.rendering.markdown import render
from recado_bot.rendering.splitting import split
from recado_bot.rendering.styled import Styled
from recado_core.mailbox.messages import File, Outgoing


async def parts_of(message: Outgoing, adapter: Adapter, files_dir: Path) -> list[Part]:
    """The file, if any, then the text. The buttons go on the last part."""
    bodies = split(render(message.text), adapter.fits)
    if not bodies and message.text.strip():  # all markup, such as a lone "#"
        bodies = split(Styled(message.text), adapter.fits)
    parts = [Part(key=f"{message.id}-{n}", body=body) for n, body in enumerate(bodies)]
    if parts:
        parts[-1] = replace(parts[-1], buttons=message.buttons)
    if file := message.file:
        content = await asyncio.to_thread(_read, file, files_dir, adapter.limits.upload_bytes)
        parts.insert(0, Part(key=f"{message.id}-f", body=Styled(""), file=(file.name, content)))
    if parts:
        parts[0] = replace(parts[0], reply_to=message.reply_to)
    return parts


def _read(file: File, files_dir: Path, limit: int) -> bytes:
    if file.path is None:
        return (file.text or "").encode()
    path = files_dir.resolve() / file.path
    if path.resolve() != path:
        raise Refused("it is a link")
    try:
        if path.stat().st_size > limit:
            raise TooBig(f"it is over the limit of {limit // 2**20} MB")
        return path.read_bytes()
    except OSError as error:
        raise Refused(error.strerror) from None
