"""Sending a voice message, which discord.py has no call for."""

import base64
import io
import logging

import discord
from discord.http import handle_message_parameters

from recado_bot.adapters.base import Part
from recado_core.identity.ids import MessageId

log = logging.getLogger(__name__)


async def send(client: discord.Client, channel: int, part: Part, nonce: str) -> MessageId | None:
    """Send a voice message, or give None if they are not allowed there."""
    assert part.file and part.voice
    about = {
        "duration_secs": part.voice.seconds,
        "waveform": base64.b64encode(bytes(part.voice.waveform)).decode(),
    }

    class Recording(discord.File):
        def to_dict(self, index: int) -> dict[str, object]:
            return super().to_dict(index) | about

    with handle_message_parameters(
        file=Recording(io.BytesIO(part.file[1]), filename=part.file[0]),
        flags=discord.MessageFlags(voice=True, suppress_notifications=part.silent),
        nonce=nonce,
    ) as parameters:
        assert parameters.multipart
        parameters.multipart[-1]["content_type"] = "audio/ogg"  # or its length is ignored
        try:
            sent = await client.http.send_message(channel, params=parameters)
        except discord.HTTPException as error:
            if error.status not in (400, 403):
                raise
            log.info("Sending a voice message as a file: %s", error)
            return None
    return MessageId(str(sent["id"]))
