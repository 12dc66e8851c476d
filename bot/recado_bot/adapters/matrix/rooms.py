"""Which rooms the bot is in or invited to, and which of them are private."""

import json
import logging
import time
from collections.abc import Iterable
from typing import Any
from urllib.parse import quote, urlencode

from recado_bot.adapters.base import ChatClosed, ChatMoved, Listener, PlatformError, Refused
from recado_bot.adapters.matrix.reading import field
from recado_bot.adapters.matrix.session import Client, call, request
from recado_core.identity.ids import AccountId
from recado_core.mailbox.messages import Chat, Moved, Sender

log = logging.getLogger(__name__)

_INVITES = "invites"  # room -> [inviter, their name, when]; a sync shows each only once
_PARTNERS = "partners"  # room -> the one person that it has been private with
_UPGRADES = "upgrades"  # a new room -> the one that it replaces, until the bot has followed
_NO_ONE = "-"  # the partner of a room that carries on from a group
_INVITES_KEPT = 200
_HOLDS_A_PLACE = ("join", "invite")


class Rooms:
    def __init__(self, client: Client, listener: Listener) -> None:
        self._client = client
        self._listener = listener
        self._notebook = listener.notebook

    async def note_changes(self, changes: Any) -> None:
        for room in changes.leave.keys() - changes.join.keys():
            self._client.rooms.pop(room, None)  # nio would keep it
        for room in changes.invite:
            invited = self._client.invited_rooms.pop(room, None)
            if invited and invited.inviter:
                name = invited.user_name(invited.inviter) or invited.inviter
                entry = json.dumps([invited.inviter, name, time.time()])
                await self._notebook.write(_INVITES, {room: entry})
        invites = await self._notebook.read(_INVITES)
        newest_first = sorted(invites, key=lambda room: -json.loads(invites[room])[2])
        withdrawn = (changes.leave.keys() - changes.invite.keys()) & invites.keys()
        await self.settle([*withdrawn, *newest_first[_INVITES_KEPT:]])

    async def invited(self) -> list[str]:
        return list(await self._notebook.read(_INVITES))

    async def settle(self, rooms: Iterable[str]) -> None:
        await self._notebook.write(_INVITES, dict.fromkeys(rooms))

    async def answer_invite(self, room: str) -> bool:
        """A stranger's is left open, in case an owner lets them in."""
        if not (entry := (await self._notebook.read(_INVITES)).get(room)):
            return False
        inviter, name, _ = json.loads(entry)
        sender = Sender(account=AccountId(f"matrix:{inviter}"), name=name)
        chat, upgraded = (
            Chat(platform="matrix", id=room),
            room in await self._notebook.read(_UPGRADES),
        )
        if not (upgraded or await self._listener.may_invite(chat, sender)):
            return False
        try:
            await call(self._client.join(room))
        except Refused as error:
            log.warning("Could not join %s: %s", room, error)
            await self.settle([room])
            return False
        return True

    async def note_upgrade(self, old: str, tombstone: dict[str, Any]) -> None:
        new = field(tombstone, "content", "replacement_room")
        if not isinstance(new, str) or tombstone.get("state_key") != "":
            return
        await self._notebook.write(_UPGRADES, {new: old})
        if new in self._client.rooms:
            return
        server = tombstone["sender"].partition(":")[2]
        via = urlencode({"via": server, "server_name": server})
        try:
            await request(self._client, "POST", f"/join/{quote(new, safe='')}?{via}")
        except PlatformError as error:
            log.info("%s is now %s, which the bot joins once it is invited: %s", old, new, error)

    async def follow_upgrades(self) -> None:
        """A group's data follows only if each room names the other."""
        for new, old in (await self._notebook.read(_UPGRADES)).items():
            if new not in self._client.rooms:
                continue
            creation = (await self._state(new)).get(("m.room.create", ""))
            before = self._client.rooms.get(old)
            if field(creation, "predecessor", "room_id") == old and not (
                before and await self.is_private(before)
            ):
                # Until the others have joined, it would pass for a private chat.
                await self._notebook.write(f"{_PARTNERS}:{new}", {"user": _NO_ONE})
                chat = Chat(platform="matrix", id=new, private=False)
                await self._listener.accept(
                    [Moved(event_id=f"upgrade:{new}", chat=chat, old_id=old)]
                )
            await self._notebook.write(_UPGRADES, {new: None})

    async def to_write_in(self, room_id: str) -> Any:
        if (room := self._client.rooms.get(room_id)) is None:
            await self._raise_if_joining(room_id)
            raise ChatClosed.of("cause_not_in_room")
        if room.encrypted and not self._client.olm:
            raise Refused.of("cause_room_encrypted")
        return room

    async def _raise_if_joining(self, room: str) -> None:
        """A room is of no use until a sync has shown it, so the send is tried again."""
        if await self.answer_invite(room) or room in self._client.rooms:
            raise PlatformError("still joining the room")

    async def is_private(self, room: Any) -> bool:
        """Say whether a room was private at the last sync."""
        return await self._is_private(room.room_id, set(room.users), room.history_visibility)

    async def is_private_now(self, room_id: str) -> bool:
        """Ask the server whether a room is private.

        Raises `ChatMoved` if it is not, or was upgraded, and its person has opened another.
        """
        if room_id not in self._client.rooms:
            await self._point_to_successor(room_id)
        await self.to_write_in(room_id)
        state = await self._state(room_id)
        members = {
            user
            for (kind, user), content in state.items()
            if kind == "m.room.member" and content.get("membership") in _HOLDS_A_PLACE
        }
        history = field(state.get(("m.room.history_visibility", "")), "history_visibility")
        private = await self._is_private(room_id, members, history)
        if not private or ("m.room.tombstone", "") in state:
            await self._point_to_successor(room_id)
        return private

    async def _point_to_successor(self, old: str) -> None:
        partner = (await self._notebook.read(f"{_PARTNERS}:{old}")).get("user")
        invites = await self._notebook.read(_INVITES)  # first: a sync moves them to the rooms
        for room in reversed(list(self._client.rooms.values())):
            if (
                room.room_id != old
                and partner in room.users
                and not room.replacement_room
                and await self.is_private(room)
            ):
                raise ChatMoved(room.room_id)
        for room_id, entry in invites.items():
            if room_id != old and json.loads(entry)[0] == partner:
                await self._raise_if_joining(room_id)

    async def _state(self, room: str) -> dict[tuple[str, str], Any]:
        events = (await call(self._client.room_get_state(room))).events
        return {(event["type"], event["state_key"]): event["content"] for event in events}

    async def _is_private(self, room: str, members: set[str], history: str | None) -> bool:
        others = members - {self._client.user_id}
        if len(others) != 1 or history == "world_readable":
            return False
        # If its person hands the room to someone else, what was meant for them must not follow.
        page = f"{_PARTNERS}:{room}"
        if partner := (await self._notebook.read(page)).get("user"):
            return others == {partner}
        await self._notebook.write(page, {"user": others.pop()})
        return True
