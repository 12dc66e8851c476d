"""The sync loop. nio's own saves its token before the events are handled, and leaves gaps."""

import asyncio
import json
import logging
import time
from collections.abc import Awaitable, Callable
from typing import Any

import nio

from recado_bot.adapters.base import MALFORMED, Listener, PlatformError, Refused
from recado_bot.adapters.matrix.events import Translator, decrypted
from recado_bot.adapters.matrix.reading import field
from recado_bot.adapters.matrix.rooms import Rooms
from recado_bot.adapters.matrix.session import Client, call
from recado_core.mailbox.messages import Incoming, Press

log = logging.getLogger(__name__)

_SYNC = "sync"  # the bot's user id -> the token past all that was committed
_LOCKED = "locked"  # event id -> [room, event, when], for those whose key may yet come
_KEY_WAIT_SECONDS = 5
_FILTER = {
    "presence": {"types": []},
    "room": {"timeline": {"limit": 50}, "ephemeral": {"types": []}},
}


class MatrixReceiver:
    def __init__(
        self,
        client: Client,
        listener: Listener,
        rooms: Rooms,
        acknowledge: Callable[[Press, str], Awaitable[None]],
    ) -> None:
        self._client = client
        self._listener = listener
        self._notebook = listener.notebook
        self._rooms = rooms
        self._acknowledge = acknowledge
        self._unanswered: set[str] | None = None  # invites; None before the first sync

    async def sync(self) -> Any:
        """Bring the rooms and the keys up to date. `take` must follow."""
        first = self._unanswered is None  # nio keeps rooms only in memory
        since = (await self._notebook.read(_SYNC)).get(self._client.user_id)
        pressing = self._unanswered or await self._notebook.read(_LOCKED)
        wait = 0 if first else 1000 if pressing else 25_000
        async with asyncio.timeout(300):  # nio sets no limit on a first sync
            response = await call(self._client.sync(wait, _FILTER, since, first or None))
        await self._rooms.note_changes(response.rooms)
        if self._unanswered is None:
            self._unanswered = set(await self._rooms.invited())
        self._unanswered |= response.rooms.invite.keys()
        await self._tend_keys(response)
        return since, response

    async def take(self, since: str | None, response: Any) -> None:
        await self._retry_locked()
        joined = response.rooms.join.keys() & await self._rooms.invited()
        news = {
            room: await self._new_events(room, one.timeline, None if room in joined else since)
            for room, one in response.rooms.join.items()
            if since  # with no token, all is old
        }
        for room, events in news.items():
            for event in events:
                if event.source.get("type") == "m.room.tombstone":
                    await self._rooms.note_upgrade(room, event.source)
                    self._unanswered = {*(self._unanswered or ()), *await self._rooms.invited()}
        await self._rooms.follow_upgrades()
        for room, events in news.items():
            locked = [event for event in events if isinstance(event, nio.MegolmEvent)]
            waiting = {e.event_id: json.dumps([room, e.source, time.time()]) for e in locked}
            await self._notebook.write(_LOCKED, waiting)
            await self._commit(room, [event for event in events if event not in locked])
        if response.next_batch != since:
            await self._notebook.write(_SYNC, {self._client.user_id: response.next_batch})
        await self._rooms.settle(joined)
        unanswered, self._unanswered = self._unanswered or set(), set()
        for room in unanswered - joined:
            try:
                await self._rooms.answer_invite(room)
            except PlatformError as error:  # another server's trouble must not stop our syncing
                log.warning("Will try to join %s again: %s", room, error)
                self._unanswered.add(room)

    async def _tend_keys(self, response: Any) -> None:
        client = self._client
        if not client.olm:
            return
        if response.device_key_count.signed_curve25519 == 0:  # nio takes a zero for no news
            client.olm.uploaded_key_count = 0
        try:
            if client.should_upload_keys:
                await call(client.keys_upload())
        except Refused as error:
            log.error("The homeserver refused our keys. Use a password or a new token: %s", error)
        if client.should_query_keys:
            await call(client.keys_query())
        if client.should_claim_keys:
            await call(client.keys_claim(client.get_users_for_key_claiming()))
        for message in list(client.outgoing_to_device_messages):
            await call(client.to_device(message))

    async def _new_events(self, room: str, timeline: Any, since: str | None) -> list[Any]:
        """List a room's events since the last sync, but none from before the bot was last invited."""
        events = list(timeline.events)
        start = timeline.prev_batch if timeline.limited else None
        while start and not any(map(self._ends_old_history, events)):
            try:
                page = await call(self._client.room_messages(room, start, since, limit=100))
            except Refused as error:
                log.warning("Some messages in %s are out of reach: %s", room, error)
                break
            events[:0] = page.chunk[::-1]
            start = page.end if page.end != start else None
        cuts = [n for n, event in enumerate(events) if self._ends_old_history(event)]
        events = events[cuts[-1] + 1 :] if cuts else events
        return [event for event in events if event.source.get("sender") != self._client.user_id]

    def _ends_old_history(self, event: Any) -> bool:
        source = event.source
        if (source.get("type"), source.get("state_key")) != ("m.room.member", self._client.user_id):
            return False
        before = field(source, "unsigned", "prev_content", "membership")
        return field(source, "content", "membership") != "join" or before not in ("invite", "join")

    async def _retry_locked(self) -> None:
        waiting = await self._notebook.read(_LOCKED)
        for room, source, at in sorted(map(json.loads, waiting.values()), key=lambda e: e[2]):
            event = decrypted(self._client, room, nio.Event.parse_event(source))
            if not isinstance(event, nio.MegolmEvent) or time.time() - at > _KEY_WAIT_SECONDS:
                await self._commit(room, [event])
                await self._notebook.write(_LOCKED, {source["event_id"]: None})

    async def _commit(self, room_id: str, events: list[Any]) -> None:
        if not events or (room := self._client.rooms.get(room_id)) is None:
            return
        private = await self._rooms.is_private(room)
        translator = Translator(self._client, self._notebook, room, private=private)
        taken: list[Incoming | Press] = []
        for event in events:
            try:
                if found := await translator.translate(event):
                    taken.append(found)
            except MALFORMED as error:
                log.warning("Skipped a malformed event in %s: %s", room_id, type(error).__name__)
        for one, notice in zip(taken, await self._listener.accept(taken), strict=True):
            if notice and isinstance(one, Press):
                await self._acknowledge(one, notice)
