"""People on a real Synapse, each a real nio client, in encrypted rooms."""

import asyncio
import io
import re
import secrets
from dataclasses import dataclass, field

import nio

from recado_core.process.background import cancel
from tests.support.apps.seat import App, Seat
from tests.support.apps.synapse import PASSWORD, SERVER_NAME
from tests.support.waiting import until

_ENCRYPTION = {"type": "m.room.encryption", "content": {"algorithm": "m.megolm.v1.aes-sha2"}}


@dataclass
class Shown:
    id: str
    room: str
    content: dict
    encrypted: bool
    relation: dict = field(default_factory=dict)
    file: tuple[str, bytes] | None = None
    seeds: dict = field(default_factory=dict)  # the bot's reactions, by event id
    edits: int = 0

    @property
    def text(self):
        return "" if self.file else self.content["body"]

    @property
    def is_voice(self):
        return self.content["msgtype"] == "m.audio" and "org.matrix.msc3245.voice" in self.content

    @property
    def is_photo(self):
        return self.content["msgtype"] == "m.image"

    @property
    def silent(self):
        return self.content["msgtype"] == "m.notice"

    @property
    def pinged(self):
        return [f"matrix:{user}" for user in self.content["m.mentions"].get("user_ids", [])]

    @property
    def reply_to(self):
        replied = self.relation.get("m.in_reply_to", {}).get("event_id")
        return None if self.relation.get("is_falling_back") else replied

    @property
    def buttons(self):
        """The lines of its legend that have their reaction -> that reaction."""
        lines = {line: line.partition(" ")[0] for line in self.text.split("\n")}
        seeded = {line: key for line, key in lines.items() if key in self.seeds.values()}
        return seeded if len(seeded) == len(self.seeds) else {}


class _Client(nio.AsyncClient):
    async def keys_query(self):
        """nio's sync loop would die of a query that another task has made needless meanwhile."""
        return await super().keys_query() if self.should_query_keys else None


class Person:
    """A client that keeps syncing, and what it has seen of the bot."""

    def __init__(self, url, login, bot):
        config = nio.AsyncClientConfig(store=nio.store.SqliteMemoryStore)
        self.client = _Client(url, config=config)
        self.client.restore_login(login["user_id"], login["device_id"], login["access_token"])
        self.client.add_event_callback(self._note, nio.Event)
        self.id, self.shown, self._bot = login["user_id"], {}, bot
        self.login, self._reactions = login, {}
        self.reacted = {}  # one of their messages -> the bot's reactions to it

    async def start(self):
        await self.client.keys_upload()
        self._syncing = asyncio.create_task(self.client.sync_forever(30_000))

    async def stop(self):
        await cancel([self._syncing])
        await self.client.close()

    async def _note(self, room, event):
        if event.sender != self._bot:
            return
        content = event.source.get("content", {})
        relation = content.get("m.relates_to", {})
        target = self.shown.get(relation.get("event_id"))
        if isinstance(event, nio.RedactionEvent):
            self.shown.pop(event.redacts, None)
            for message in self.shown.values():
                message.seeds.pop(event.redacts, None)
        elif target and relation["rel_type"] == "m.annotation":
            target.seeds[event.event_id] = relation["key"]
        elif relation.get("rel_type") == "m.annotation":
            self.reacted.setdefault(relation["event_id"], []).append(relation["key"])
        elif target and relation["rel_type"] == "m.replace":
            target.content, target.edits = content["m.new_content"], target.edits + 1
            target.encrypted &= event.decrypted
        elif "msgtype" in content and event.event_id not in self.shown:
            shown = Shown(event.event_id, room.room_id, content, event.decrypted, relation)
            if file := content.get("file"):
                sealed = (await self.client.download(file["url"])).body
                keys = (file["key"]["k"], file["hashes"]["sha256"], file["iv"])
                shown.file = (content["filename"], nio.crypto.decrypt_attachment(sealed, *keys))
            self.shown[shown.id] = shown

    async def send(self, room, content, kind="m.room.message"):
        sent = await self.client.room_send(room, kind, content, ignore_unverified_devices=True)
        assert isinstance(sent, nio.RoomSendResponse), sent
        return Shown(sent.event_id, room, content, True)

    async def react(self, message, key):
        """To use a reaction again, one takes it back first."""
        if earlier := self._reactions.get((message.id, key)):
            await self.client.room_redact(message.room, earlier)
        relation = {"rel_type": "m.annotation", "event_id": message.id, "key": key}
        sent = await self.send(message.room, {"m.relates_to": relation}, "m.reaction")
        self._reactions[message.id, key] = sent.id

    async def sees_member(self, room, user):
        def joined():
            member = (known := self.client.rooms.get(room)) and known.users.get(user)
            return member and not member.invited

        await until(joined, f"{user} has not joined")
        await self.learns_devices(user)

    async def learns_devices(self, user):
        self.client.olm.add_changed_users({user})
        await self.client.keys_query()


class MatrixSeat(Seat):
    def __init__(self, person, room, bot, thread=None):
        super().__init__(f"matrix:{person.id}")
        self.person, self.room, self._bot, self._thread = person, room, bot, thread

    @property
    def messages(self):
        here = (m for m in self.person.shown.values() if m.room == self.room)
        return [m for m in here if m.relation.get("event_id") == self._thread]

    async def says(self, text, *, file=None, reply_to=None, mention=False):
        text = re.sub(r"^/", "!", text)  # an app keeps / for itself
        content = {"msgtype": "m.text", "body": f"Recado: {text}" if mention else text}
        content["m.mentions"] = {"user_ids": [self._bot] if mention else []}
        relation = {"m.in_reply_to": {"event_id": reply_to.id}} if reply_to else {}
        if self._thread:
            fallback = {
                "m.in_reply_to": {"event_id": self._thread},
                "is_falling_back": not reply_to,
            }
            relation = fallback | relation | {"rel_type": "m.thread", "event_id": self._thread}
        if relation:
            content["m.relates_to"] = relation
        if file:
            stored, keys = await self.person.client.upload(
                io.BytesIO(file[1]), encrypt=True, filesize=len(file[1])
            )
            content |= {"msgtype": "m.file", "filename": file[0], "body": text or file[0]}
            content["file"] = keys | {"url": stored.content_uri}
        return await self.person.send(self.room, content)

    async def edits(self, message, text, *, mention=False):
        new = {
            "msgtype": "m.text",
            "body": f"Recado: {text}" if mention else re.sub(r"^/", "!", text),
        }
        new["m.mentions"] = {"user_ids": [self._bot] if mention else []}
        relation = {"rel_type": "m.replace", "event_id": message.id}
        await self.person.send(self.room, new | {"m.new_content": new, "m.relates_to": relation})

    async def presses(self, card, label):
        await self.person.react(card, await self._button(card, label))

    async def in_new_thread(self):
        return await self.in_thread_on(await self.says("a thread starts here"))

    async def in_thread_on(self, message):
        return MatrixSeat(self.person, self.room, self._bot, message.id)

    def beside(self, other):
        """The same person, looking at where `other` is."""
        return MatrixSeat(self.person, other.room, self._bot, other._thread)

    async def leaves(self):
        await self.person.client.room_leave(self.room)

    async def returns(self):
        """A chat that was left is opened again as a new room."""
        made = await self.person.client.room_create(invite=[self._bot], initial_state=[_ENCRYPTION])
        await self.person.sees_member(made.room_id, self._bot)
        return MatrixSeat(self.person, made.room_id, self._bot)

    def reactions_to(self, message):
        return self.person.reacted.get(message.id, [])


class MatrixApp(App):
    """Each test has accounts of its own, the bot's included."""

    name = "matrix"

    def __init__(self, synapse):
        self.server, self._people, self._tag = synapse, {}, secrets.token_hex(4)
        self.bot_login = synapse.register(f"recado-{self._tag}", "Recado")
        self.bot = self.bot_login["user_id"]
        self.settings = {
            "matrix_homeserver": synapse.url,
            "matrix_user": self.bot,
            "matrix_password": PASSWORD,
        }

    def account(self, user):
        return f"matrix:@user{user}-{self._tag}:{SERVER_NAME}"

    async def person(self, user):
        if user not in self._people:
            name = f"user{user}-{self._tag}"
            login = await asyncio.to_thread(self.server.register, name, f"User{user}")
            self._people[user] = Person(self.server.url, login, self.bot)
            await self._people[user].start()
        return self._people[user]

    async def invite_bot(self, *users):
        """Seats in a new room, whether or not the bot then joins."""
        first, *others = people = [await self.person(user) for user in users]
        invited = [self.bot, *(person.id for person in others)]
        made = await first.client.room_create(invite=invited, initial_state=[_ENCRYPTION])
        for person in others:
            await person.client.join(made.room_id)
        for person in people:
            await person.sees_member(made.room_id, people[-1].id)
        return [MatrixSeat(person, made.room_id, self.bot) for person in people]

    async def new_group(self, *users):
        seats = await self.invite_bot(*users)
        for seat in seats:
            await seat.person.sees_member(seat.room, self.bot)
        return seats

    async def private(self, user):
        """The bot joins only someone who is allowed."""
        return (await self.new_group(user))[0]

    async def slow_down(self):
        limit = {"messages_per_second": 2, "burst_count": 1}
        self.server.administer("POST", f"/v1/users/{self.bot}/override_ratelimit", limit)

    async def close(self):
        for person in self._people.values():
            await person.stop()
