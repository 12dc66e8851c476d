"""Which rooms the bot is in or invited to, and which of them are private."""

import json
import logging
import time
from collections.abc import Iterable
from typing import Any

from recado_bot.adapters.base import Listener, PlatformError, Refused
from recado_bot.adapters.matrix.session import Client, call
from recado_core.identity.ids import AccountId
from recado_core.mailbox.messages import Chat, Sender

log = logging.getLogger(__name__)

_INVITES = "invites"  # room -> [inviter, their name, when]; a sync shows each only once
_PARTNERS = "partners"  # room -> the one person that it has been private with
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
        if not await self._listener.may_invite(Chat(platform="matrix", id=room), sender):
            return False
        try:
            await call(self._client.join(room))
        except Refused as error:
            log.warning("Could not join %s: %s", room, error)
            await self.settle([room])
            return False
        return True

    async def to_write_in(self, room_id: str) -> Any:
        if (room := self._client.rooms.get(room_id)) is None:
            if await self.answer_invite(room_id) or room_id in self._client.rooms:
                raise PlatformError("still joining the room")
            raise Refused("the bot is not in that room")
        if room.encrypted and not self._client.olm:
            raise Refused("the room is encrypted, and RECADO_MATRIX_ENCRYPTION is off")
        return room

    async def is_private(self, room: Any) -> bool:
        """As of the last sync. nio's `users` include the invited."""
        return await self._is_private(room.room_id, set(room.users), room.history_visibility)

    async def is_private_now(self, room_id: str) -> bool:
        await self.to_write_in(room_id)
        state = (await call(self._client.room_get_state(room_id))).events
        contents = {(event["type"], event["state_key"]): event["content"] for event in state}
        members = {
            user
            for (kind, user), content in contents.items()
            if kind == "m.room.member" and content.get("membership") in _HOLDS_A_PLACE
        }
        history = contents.get(("m.room.history_visibility", ""), {}).get("history_visibility")
        return await self._is_private(room_id, members, history)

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
