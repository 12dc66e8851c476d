"""Receiving from Discord, which replays nothing to a new session: the gap is read from history."""

import asyncio
import logging
from collections.abc import Sequence
from functools import partial
from typing import Any, NoReturn

import discord

from recado_bot.adapters.base import Listener, PlatformError, Refused
from recado_bot.adapters.discord import events
from recado_bot.adapters.discord.session import translated_errors
from recado_core.mailbox.messages import Incoming

log = logging.getLogger(__name__)

_CURSORS = "cursors"  # channel id -> the last message taken from it
_DIRECT = "direct"  # the same for DMs, which Discord does not list
_SINCE = "since"  # among the cursors: where a channel without one is read from
_AT_ONCE = 8


class Receiver:
    def __init__(self, client: discord.Client, listener: Listener, users: Sequence[int]) -> None:
        """`users` may have opened a DM that the bot has not yet seen."""
        self._client = client
        self._listener = listener
        self._users = users
        self._slots = asyncio.Semaphore(_AT_ONCE)
        # None marks a new session, so that no cursor moves over the gap before it.
        self._arrivals: asyncio.Queue[discord.Message | None] = asyncio.Queue()
        for handler in (self.on_connect, self.on_message, self.on_interaction):
            setattr(client, handler.__name__, handler)
        client.on_resumed = partial(listener.report, None)  # type: ignore[attr-defined]
        client.on_disconnect = partial(listener.report, "reconnecting")  # type: ignore[attr-defined]

    async def on_connect(self) -> None:
        self._arrivals.put_nowait(None)

    async def on_message(self, message: discord.Message) -> None:
        self._arrivals.put_nowait(message)

    async def on_interaction(self, interaction: discord.Interaction) -> None:
        """Discord wants an answer in three seconds. The real one comes through the outbox."""
        if (event := events.from_interaction(interaction)) is None:
            return
        [notice] = await self._listener.accept([event])
        if isinstance(event, Incoming):
            notice = discord.utils.escape_markdown(event.text[:500])
        try:
            if notice:
                await interaction.response.send_message(
                    notice, ephemeral=True, suppress_embeds=True
                )
            else:
                await interaction.response.defer()
        except discord.HTTPException as error:  # too late; the event itself is safe
            log.info("Could not acknowledge an interaction: %s", error)

    async def run(self) -> NoReturn:
        live: list[discord.Message] = []
        while True:
            if arrival := await self._arrivals.get():
                live.append(arrival)
            if live and (arrival is None or self._arrivals.empty()):
                await self._commit(live)
                await self._listener.notebook.write(_CURSORS, {_SINCE: str(live[-1].id)})
                live = []
            if arrival is None:
                await self._client.wait_until_ready()
                await self._catch_up()
                await self._listener.report(None)

    async def _commit(self, messages: Sequence[discord.Message]) -> None:
        client = self._client
        assert client.user
        visible = client.intents.message_content
        found = (events.from_message(m, client.user.id, content_visible=visible) for m in messages)
        await self._listener.accept([event for event in found if event])
        for page, direct in ((_DIRECT, True), (_CURSORS, False)):
            here = [m for m in messages if isinstance(m.channel, discord.DMChannel) == direct]
            await self._listener.notebook.write(page, {str(m.channel.id): str(m.id) for m in here})

    async def _catch_up(self) -> None:
        notebook = self._listener.notebook
        if _SINCE not in await notebook.read(_CURSORS):  # the first start answers nothing old
            now = discord.utils.time_snowflake(discord.utils.utcnow())
            return await notebook.write(_CURSORS, {_SINCE: str(now)})
        while True:
            try:
                return await self._read_the_gap()
            except PlatformError as error:
                await self._listener.report(f"cannot read what was missed: {error}")
                await asyncio.sleep(getattr(error, "seconds", 5))

    async def _read_the_gap(self) -> None:
        direct = await self._listener.notebook.read(_DIRECT)
        cursors = await self._listener.notebook.read(_CURSORS) | direct
        since = int(cursors[_SINCE])
        channels = await self._direct_channels(list(direct)) + await self._server_channels(cursors)
        reads = [self._read(one, int(cursors.get(str(one.id), since))) for one in channels]
        for outcome in await asyncio.gather(*reads, return_exceptions=True):
            if isinstance(outcome, Refused):
                log.info("A channel's history is closed to the bot: %s", outcome)
            elif outcome:
                raise outcome

    async def _direct_channels(self, known: list[str]) -> list[Any]:
        client, ids = self._client, {int(channel) for channel in known}
        for user in (user for user in self._users if client.get_channel(user) is None):
            try:
                with translated_errors():
                    ids.add((await client.create_dm(discord.Object(user))).id)
            except Refused as error:
                log.info("discord:%s has no DM with the bot: %s", user, error)
        return [discord.DMChannel._from_message(client._connection, one) for one in ids]

    async def _server_channels(self, cursors: dict[str, str]) -> list[Any]:
        """Those with something new, threads that were archived meanwhile included."""
        found: list[Any] = []
        since = int(cursors[_SINCE])
        for server in self._client.guilds:
            found += [*server.text_channels, *server.voice_channels, *server.threads]
            for channel in (one for one in server.text_channels if str(one.id) in cursors):
                try:
                    with translated_errors():
                        async for thread in channel.archived_threads(limit=None):
                            if thread.archive_timestamp < discord.utils.snowflake_time(since):
                                break
                            found.append(thread)
                except Refused as error:
                    log.info("Cannot list the old threads of #%s: %s", channel.name, error)
        return [c for c in found if (c.last_message_id or 0) > int(cursors.get(str(c.id), since))]

    async def _read(self, channel: Any, after: int) -> None:
        async with self._slots:
            while True:
                with translated_errors():
                    page = [
                        m async for m in channel.history(after=discord.Object(after), limit=100)
                    ]
                await self._commit(page)
                if len(page) < 100:
                    return
                after = page[-1].id
