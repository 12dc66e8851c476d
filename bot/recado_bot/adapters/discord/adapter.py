"""The Discord adapter."""

import asyncio
import hashlib
import io
import logging
import time
from dataclasses import replace
from pathlib import Path
from typing import Any, NoReturn

import discord

from recado_bot.adapters.base import (
    AppLimits,
    AppProblem,
    Listener,
    NotConnected,
    Part,
    PlatformError,
    Refused,
)
from recado_bot.adapters.discord import events, session, voice_messages
from recado_bot.adapters.discord.contents import files_of
from recado_bot.adapters.discord.receiving import DiscordReceiver
from recado_bot.adapters.discord.session import translated_errors
from recado_bot.rendering.markup import as_discord
from recado_bot.rendering.styled import Styled, utf16_length
from recado_core.identity.ids import MessageId
from recado_core.mailbox.messages import Attachment, Chat
from recado_core.process.background import alongside, cancel
from recado_core.settings import Settings

log = logging.getLogger(__name__)

_LONGEST_TEXT = 2000
_GRID = 5  # rows of buttons, and buttons in a row
_LONGEST_PAUSE = 300


class DiscordAdapter:
    platform = "discord"
    limits = AppLimits(sends_per_second=40, preview_seconds=1.5, upload_bytes=10 * 2**20)

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._signed_in: discord.Client | None = None

    def fits(self, body: Styled) -> bool:
        return len(body.text) <= _LONGEST_TEXT and utf16_length(as_discord(body)) <= _LONGEST_TEXT

    async def check(self) -> list[AppProblem]:
        return await session.check(self._settings)

    async def listen(self, listener: Listener) -> NoReturn:
        pause = 1.0
        while True:
            started = time.monotonic()
            try:
                await self._connect(listener)
            except PlatformError as error:
                await listener.report(f"cannot connect: {error}")
                pause = 1 if time.monotonic() - started > _LONGEST_PAUSE else pause
                await asyncio.sleep(getattr(error, "seconds", pause))
                pause = min(pause * 2, _LONGEST_PAUSE)

    async def _connect(self, listener: Listener) -> None:
        settings = self._settings
        # Asking for an intent that is switched off closes the connection, so look first.
        async with session.new_client(settings) as scout:
            read_content = session.may_read_content(await session.sign_in(scout, settings))
            await session.find_gateway(scout)
        if not read_content:
            log.warning("discord: %s", session.NO_CONTENT_INTENT)
        await self.close()
        client = session.new_client(settings, read_content=read_content)
        listed = (account.partition(":") for account in (*settings.owners, *settings.allow))
        receiver = DiscordReceiver(
            client, listener, [int(n) for app, _, n in listed if app == "discord"]
        )
        try:
            application = await session.sign_in(client, settings)
        except BaseException:
            await client.close()
            raise
        self._signed_in = client  # it outlasts listening, so that the outbox can still be flushed
        receiving = asyncio.create_task(receiver.run())
        connected = asyncio.create_task(client.connect())
        try:
            async with alongside(self._publish_commands(client, application.id)):
                ended, _ = await asyncio.wait((receiving, connected), return_when="FIRST_COMPLETED")
            with translated_errors():
                ended.pop().result()
            raise PlatformError("the connection closed")
        finally:
            await cancel(task for task in (receiving, connected) if not task.done())
            if client.ws and client.ws.open:
                await client.ws.close(code=1000)

    async def _publish_commands(self, client: discord.Client, application: int) -> None:
        try:
            with translated_errors():
                await client.http.bulk_upsert_global_commands(application, events.slash_commands())
        except PlatformError as error:
            log.warning("Could not publish the slash commands: %s", error)

    async def send(self, chat: Chat, part: Part) -> MessageId:
        in_thread = bool(chat.thread or chat.within)
        with translated_errors(
            session.TO_ATTACH if part.file else session.to_post(in_thread=in_thread)
        ):
            channel = await self._channel(chat)
            nonce = _nonce(channel, part)
            if part.voice and (
                sent := await voice_messages.send(self._client, channel.id, part, nonce)
            ):
                return sent
            try:
                return await _send(channel, part)
            except discord.HTTPException as error:
                if error.code != session.NO_HISTORY:  # without which a bot cannot reply
                    raise
            return await _send(channel, replace(part, reply_to=None))

    async def edit(self, chat: Chat, message: MessageId, part: Part) -> None:
        with translated_errors():
            shown = (await self._channel(chat)).get_partial_message(int(message))
            await shown.edit(content=as_discord(part.body), view=_view(part))

    async def delete(self, chat: Chat, message: MessageId) -> None:
        with translated_errors():
            await (await self._channel(chat)).get_partial_message(int(message)).delete()

    async def show_typing(self, chat: Chat) -> None:
        with translated_errors():
            await (await self._channel(chat)).typing()

    async def react(self, chat: Chat, message: MessageId, emoji: str) -> None:
        with translated_errors():
            await (await self._channel(chat)).get_partial_message(int(message)).add_reaction(emoji)

    async def download(self, attachment: Attachment, to: Path) -> None:
        place, _, url = attachment.reference.partition(" ")
        with translated_errors():
            try:
                content = await self._client.http.get_from_cdn(url or await self._new_url(place))
            except (discord.NotFound, discord.Forbidden):  # the URL has expired
                content = await self._client.http.get_from_cdn(await self._new_url(place))
        await asyncio.to_thread(to.write_bytes, content)

    async def _new_url(self, place: str) -> str:
        channel, message, wanted = map(int, place.split("/"))
        fresh = await self._client.get_partial_messageable(channel).fetch_message(message)
        if (file := discord.utils.get(files_of(fresh), id=wanted)) is None:
            raise Refused.of("cause_removed")
        return file.url

    async def is_private(self, chat: Chat) -> bool:
        return chat.private  # no one can join a bot's DM

    async def close(self) -> None:
        client, self._signed_in = self._signed_in, None
        if client:
            await client.close()

    @property
    def _client(self) -> discord.Client:
        if self._signed_in is None or self._signed_in.is_closed():
            raise NotConnected("not yet signed in")
        return self._signed_in

    async def _channel(self, chat: Chat) -> discord.PartialMessageable:
        channel = chat.thread or chat.id
        if channel.startswith("@"):  # someone who has not yet written
            channel = str((await self._client.create_dm(discord.Object(channel[1:]))).id)
        return self._client.get_partial_messageable(int(channel))


def _nonce(channel: discord.PartialMessageable, part: Part) -> str:
    return hashlib.sha256(f"{channel.id} {part.key}".encode()).hexdigest()[:25]


async def _send(channel: discord.PartialMessageable, part: Part) -> MessageId:
    extras: dict[str, Any] = {"view": _view(part)}
    if users := [discord.Object(user) for user in part.body.mentioned]:
        extras["allowed_mentions"] = discord.AllowedMentions(users=users)
    if part.file:  # Discord shows an image as a photo by itself
        extras["file"] = discord.File(io.BytesIO(part.file[1]), filename=part.file[0])
    if part.reply_to:
        extras["reference"] = discord.MessageReference(
            message_id=int(part.reply_to), channel_id=channel.id, fail_if_not_exists=False
        )
    sent = await channel.send(
        as_discord(part.body) or None,
        nonce=_nonce(channel, part),
        suppress_embeds=True,  # a preview is a fetch
        silent=part.silent,
        **extras,
    )
    return MessageId(str(sent.id))


def _view(part: Part) -> discord.ui.View | None:
    rows = [list(row) for row in part.buttons if row]
    if not rows:
        return None
    if len(rows) > _GRID or max(map(len, rows)) > _GRID:
        flat = [button for row in rows for button in row]
        rows = [flat[at : at + _GRID] for at in range(0, len(flat), _GRID)]
        if len(rows) > _GRID:
            log.warning("Discord shows only %d of a message's %d buttons", _GRID**2, len(flat))
    view = discord.ui.View(timeout=None)
    for number, row in enumerate(rows[:_GRID]):
        for button in row:
            unique = f"{len(view.children)}|{button.data}"
            view.add_item(discord.ui.Button(label=button.label[:80], custom_id=unique, row=number))
    view.stop()  # so that discord.py does not keep it: a press is routed by its data alone
    return view
