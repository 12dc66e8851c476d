"""Receiving from Discord, which replays nothing to a new session: the gap is read from history."""

import asyncio
import logging
from collections.abc import Sequence
from functools import partial
from typing import Any, NoReturn

import discord

from recado_bot.adapters.base import MALFORMED, Listener, PlatformError, Refused
from recado_bot.adapters.discord import events
from recado_bot.adapters.discord.session import lacking, translated_errors
from recado_core.mailbox.messages import Incoming, Root
from recado_core.text.catalogue import label, language_of

log = logging.getLogger(__name__)

_CURSORS = "cursors"  # channel id -> the last message taken from it
_DIRECT = "direct"  # the same for DMs, which Discord does not list
_SINCE = "since"  # among the cursors: where a channel without one is read from
_AT_ONCE = 8
_ROOTS_KEPT = 500
_BARE = ("id", "type", "author", "content", "mentions", "attachments")

# None marks a new session, and a server that it has just become available.
_Arrival = discord.Message | discord.RawMessageUpdateEvent | discord.Guild | None


class DiscordReceiver:
    def __init__(self, client: discord.Client, listener: Listener, users: Sequence[int]) -> None:
        """Prepare to receive. `users` may have opened a DM that the bot has not yet seen."""
        self._client = client
        self._listener = listener
        self._users = users
        self._slots = asyncio.Semaphore(_AT_ONCE)
        self._arrivals: asyncio.Queue[_Arrival] = asyncio.Queue()
        # Servers whose gap is not yet read. What they send waits, so that no cursor moves over it.
        self._behind: dict[int, list[discord.Message]] = {}
        self._roots: dict[int, Root | None] = {}
        for handler in (self.on_connect, self.on_interaction, self.on_guild_unavailable):
            setattr(client, handler.__name__, handler)
        for name in ("message", "raw_message_edit", "guild_available", "guild_join"):
            setattr(client, f"on_{name}", self._arrivals.put)
        client.on_resumed = partial(listener.report, None)  # type: ignore[attr-defined]
        client.on_disconnect = partial(listener.report, "reconnecting")  # type: ignore[attr-defined]

    async def on_connect(self) -> None:
        self._behind = {
            server.id: self._behind.get(server.id, []) for server in self._client.guilds
        }
        self._arrivals.put_nowait(None)

    async def on_guild_unavailable(self, server: discord.Guild) -> None:
        self._behind.setdefault(server.id, [])

    async def on_interaction(self, interaction: discord.Interaction) -> None:
        """Discord wants an answer in three seconds. The real one comes through the outbox."""
        if (event := events.from_interaction(interaction)) is None:
            return
        notice: str | None
        if isinstance(event, Incoming) and (missing := lacking(interaction)):
            notice = label("cannot_post", language_of(event.sender.language), permission=missing)
        else:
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
            arrival = await self._arrivals.get()
            if isinstance(arrival, discord.Message):
                self._behind.get(arrival.guild.id if arrival.guild else 0, live).append(arrival)
            if live and (not isinstance(arrival, discord.Message) or self._arrivals.empty()):
                await self._commit(live)
                if not self._behind:
                    await self._listener.notebook.write(_CURSORS, {_SINCE: str(live[-1].id)})
                live = []
            if arrival is None:
                await self._catch_up(None)
                await self._listener.report(None)
            elif isinstance(arrival, discord.Guild) and arrival.id in self._behind:
                await self._catch_up(arrival)
                await self._commit(self._behind.pop(arrival.id, []))
            elif isinstance(arrival, discord.RawMessageUpdateEvent) and arrival.message.edited_at:
                await self._accept([arrival.message], edited=True)

    async def _commit(self, messages: Sequence[discord.Message]) -> None:
        await self._accept(messages)
        for page, direct in ((_DIRECT, True), (_CURSORS, False)):
            here = [m for m in messages if isinstance(m.channel, discord.DMChannel) == direct]
            await self._listener.notebook.write(page, {str(m.channel.id): str(m.id) for m in here})

    async def _accept(self, messages: Sequence[discord.Message], *, edited: bool = False) -> None:
        client, found = self._client, []
        assert client.user
        visible = client.intents.message_content
        for message in messages:
            event = events.from_message(
                message, client.user.id, content_visible=visible, edited=edited
            )
            if event and event.chat.thread:
                event = event.but(root=await self._root(int(event.chat.id), int(event.chat.thread)))
            found += [event] if event else []
        await self._listener.accept(found)

    async def _root(self, channel: int, thread: int) -> Root | None:
        """A thread has the id of the message that it was opened on, if there is one."""
        assert self._client.user
        if thread not in self._roots:
            if len(self._roots) >= _ROOTS_KEPT:
                self._roots.clear()
            try:
                with translated_errors():
                    opener = await self._client.get_partial_messageable(channel).fetch_message(
                        thread
                    )
                self._roots[thread] = events.as_root(opener, self._client.user.id)
            except (Refused, *MALFORMED):  # it was opened on none that can be read
                self._roots[thread] = None
            except PlatformError as error:
                log.warning("Could not read what a thread was opened on: %s", error)
        return self._roots.get(thread)

    async def _catch_up(self, server: discord.Guild | None) -> None:
        """Fetch what was missed on one server, or with None on the direct messages."""
        notebook = self._listener.notebook
        if _SINCE not in await notebook.read(_CURSORS):  # the first start answers nothing old
            now = discord.utils.time_snowflake(discord.utils.utcnow())
            return await notebook.write(_CURSORS, {_SINCE: str(now)})
        while True:
            try:
                await self._read_the_gap(server)
                return await self._listener.report(None)
            except PlatformError as error:
                await self._listener.report(f"cannot read what was missed: {error}")
                await asyncio.sleep(getattr(error, "seconds", 5))

    async def _read_the_gap(self, server: discord.Guild | None) -> None:
        direct = await self._listener.notebook.read(_DIRECT)
        cursors = await self._listener.notebook.read(_CURSORS) | direct
        since = int(cursors[_SINCE])
        channels = await (
            self._server_channels(server, cursors)
            if server
            else self._direct_channels(list(direct))
        )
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

    async def _server_channels(self, server: discord.Guild, cursors: dict[str, str]) -> list[Any]:
        """List the channels with something new, threads that were archived meanwhile included."""
        found: list[Any] = [*server.text_channels, *server.voice_channels, *server.threads]
        since = int(cursors[_SINCE])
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
                    found = await self._client.http.logs_from(channel.id, 100, after=after)
                await self._commit(page := [self._parsed(channel, one) for one in reversed(found)])
                if len(page) < 100:
                    return
                after = page[-1].id

    def _parsed(self, channel: Any, message: Any) -> discord.Message:
        """Parse a message.

        One that discord.py cannot parse would stop every catch-up, so it comes without details.
        """
        parse = partial(discord.Message, state=self._client._connection, channel=channel)
        try:
            return parse(data=message)
        except MALFORMED as error:
            log.warning("Could not read all of a message in discord:%s: %r", channel.id, error)
            bare: Any = {name: message[name] for name in _BARE if name in message}
            return parse(data=bare)
