"""Intake: each event is judged and committed once, in its chat's order."""

import asyncio
import difflib
import logging
import re
import time
from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import partial

import redis

from recado_bot import strangers
from recado_bot.adapters.base import Event
from recado_bot.admission import admit, app_language
from recado_bot.commands import Request, load_handlers
from recado_bot.limits import within_limits
from recado_core import downloads, inbox, outbox, texts
from recado_core.lease import Lease, LeaseLost
from recado_core.messages import Incoming, Outgoing, Press
from recado_core.settings import Settings
from recado_core.store import Batch, Conflict, patiently

log = logging.getLogger(__name__)

_COMMAND = re.compile(r"/(\w{1,32})(?:\s+(.*))?", re.DOTALL | re.ASCII)
_SEEN_KEPT = 5000  # a platform repeats only what it sent last
_CHATS_AT_ONCE = 25


class Intake:
    def __init__(
        self, settings: Settings, lease: Lease, on_queued: Callable[[Incoming], None]
    ) -> None:
        self._settings = settings
        self._lease = lease
        self._on_queued = on_queued
        self._slots = asyncio.Semaphore(_CHATS_AT_ONCE)

    async def accept(self, events: Sequence[Event]) -> list[str | None]:
        """Chats are taken side by side, so that a burst shares its fsyncs."""
        notices: list[str | None] = [None] * len(events)
        by_chat = defaultdict(list)
        for position, event in enumerate(events):
            by_chat[event.chat.id].append(position)

        async def take_in_order(positions: list[int]) -> None:
            async with self._slots:
                for position in positions:
                    notices[position] = await patiently(partial(self._take, events[position]))

        async with asyncio.TaskGroup() as group:
            for positions in by_chat.values():
                group.create_task(take_in_order(positions))
        return notices

    async def _take(self, event: Event) -> str | None:
        seen = f"seen:{event.chat.platform}"

        def marked_seen() -> Batch:
            batch = self._lease.batch()
            batch.require("ZSCORE", seen, event.event_id, equals=None)
            batch.add("ZADD", seen, time.time(), event.event_id)
            batch.add("ZREMRANGEBYRANK", seen, 0, -_SEEN_KEPT - 1)
            return batch

        while await self._lease.store.redis.zscore(seen, event.event_id) is None:
            try:
                return await self._commit(event, marked_seen())
            except (LeaseLost, redis.RedisError):
                raise
            except Conflict as conflict:
                log.debug("Judging an event again: %r", conflict)
            except Exception:
                # The platform would offer it for ever, and nothing behind it would get in.
                log.exception("Could not take an event from %s", event.sender.account)
                batch = marked_seen()
                notice = texts.text("intake_failed", app_language(event.sender))
                outbox.send(batch, Outgoing(chat=event.chat, text=notice))
                await batch.commit()
        return None

    async def _commit(self, event: Event, batch: Batch) -> str | None:
        notice, queued = None, False
        if (admitted := await admit(batch.store, self._settings, event)) is None:
            if isinstance(event, Press):
                notice = texts.label("no_access", app_language(event.sender))
            elif event.chat.private:
                await strangers.turn_away(batch, self._settings, event)
        elif isinstance(event, Press):
            kind, _, rest = event.data.partition(":")
            notice = await _dispatch(
                f"button.{kind}", Request(self._settings, *admitted, rest, batch)
            )
        elif command := _COMMAND.fullmatch(event.text.strip()):
            await _command(
                command[1].lower(), Request(self._settings, *admitted, command[2] or "", batch)
            )
        else:
            queued = await _queue(event, Request(self._settings, *admitted, event.text, batch))
        await batch.commit()
        if queued and isinstance(event, Incoming):
            self._on_queued(event)
        return notice


async def _command(name: str, request: Request) -> None:
    if name not in texts.commands():
        near = difflib.get_close_matches(name, texts.commands(), n=1)
        key = "unknown_command_near" if near else "unknown_command"
        request.say(key, name=name, near="".join(near))
    elif name not in texts.commands(owner=request.asker.is_owner):
        request.say("owners_only")
    else:
        await _dispatch(f"command.{name}", request)


async def _dispatch(name: str, request: Request) -> str | None:
    if handler := load_handlers().get(name):
        return await handler(request)
    origin = request.origin
    if await within_limits(request.batch, request.settings, origin, request.text):
        job = inbox.Job(name=name, origin=origin, text=request.text)
        inbox.post(request.batch, origin.conversation, job)
    return None


async def _queue(message: Incoming, request: Request) -> bool:
    origin, batch = request.origin, request.batch
    if not (message.text.strip() or message.attachments):
        request.say("unreadable_message")
        return False
    if not await within_limits(batch, request.settings, origin, message.text):
        return False
    for attachment in message.attachments:
        downloads.want(batch, origin, attachment)
    said = inbox.Said(
        origin=origin, text=message.text, quote=message.quote, attachments=message.attachments
    )
    inbox.post(batch, origin.conversation, said)
    return True
