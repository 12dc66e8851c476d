"""A loopback stand-in for Discord's gateway and REST API, with their documented limits."""

import asyncio
import json
import re
import time
from collections import defaultdict
from dataclasses import dataclass, field
from datetime import UTC, datetime

from aiohttp import WSMsgType, web

from tests.standins.server import LoopbackServer

TOKEN = "fake.discord-token.for-the-loopback-tests"
BOT, GUILD = 900_000_000_000_000_001, 900_000_000_000_000_002
TEXT_LIMIT, FILE_LIMIT = 2000, 10 * 2**20
_EPOCH_MS = 1_420_070_400_000
_CONTENT_INTENT, _CONTENT_FLAG = 1 << 15, 1 << 19
_BUCKET, _BUCKET_SECONDS = 5, 1  # writes to one channel
VIEW, SEND, ATTACH, HISTORY, SEND_IN_THREADS = (1 << bit for bit in (10, 11, 15, 16, 38))
_ALL_NEEDED = VIEW | SEND | ATTACH | HISTORY | SEND_IN_THREADS
VOICE = 1 << 13
SILENT = 1 << 12


class ApiError(Exception):
    def __init__(self, status, code, message):
        self.status, self.body = status, {"code": code, "message": message}


def _require(holds, what):
    if not holds:
        raise ApiError(400, 50035, f"Invalid Form Body: {what}")


@dataclass
class Channel:
    id: int
    user: int | None = None  # for a DM
    parent: int | None = None  # for a thread
    archived: bool = False
    private: bool = False
    locked: bool = False
    denied: int = 0  # the permissions that the bot lacks here


@dataclass
class Message:
    id: int
    channel: int
    author: int
    text: str
    reply_to: int | None = None
    file: tuple[str, bytes] | None = None
    buttons: dict = field(default_factory=dict)  # label -> custom id
    nonce: str | None = None
    flags: int = 0
    is_bot: bool = False
    pings: bool = False
    pinged: list = field(default_factory=list)  # the users whom it was allowed to ping
    reactions: list = field(default_factory=list)  # the bot's
    extra: dict = field(default_factory=dict)  # more fields for its form on the wire
    edits: int = 0
    deleted: bool = False


@dataclass
class Interaction:
    id: int
    at: float = field(default_factory=time.monotonic)
    response: dict | None = None


class Discord(LoopbackServer):
    def __init__(self):
        super().__init__()
        self.content_intent = True  # the developer portal's switch
        self.permissions = _ALL_NEEDED
        self.starts_left = 1000
        self.channels, self.messages, self.commands = {}, {}, []
        self.refusals = []  # (status, path)
        self.blocked = set()  # users who take no DM from the bot
        self.guild_delay = 0  # between READY and GUILD_CREATE
        self.urls_expire = False  # whether an attachment's URL works only if it came by REST
        self.floods = 0  # how many of the next sends get a 429
        self.lost_replies = 0  # how many of the next sends work, but get a 503
        self._interactions, self._sessions, self._last_id = {}, {}, 0
        self._writes = defaultdict(list)
        channel = "/channels/{channel}"
        message = channel + "/messages/{message}"
        for method, path, handler in (
            ("GET", "/users/@me", lambda *_: self._user(BOT)),
            ("GET", "/users/@me/guilds", self._guilds),
            ("POST", "/users/@me/channels", self._open_dm),
            ("GET", "/oauth2/applications/@me", self._application),
            ("GET", "/gateway/bot", self._gateway),
            ("PUT", "/applications/{app}/commands", self._set_commands),
            ("POST", "/interactions/{id}/{token}/callback", self._respond),
            ("POST", channel + "/typing", lambda *_: {}),
            ("GET", channel + "/threads/archived/public", self._archived),
            ("GET", channel + "/messages", self._history),
            ("POST", channel + "/messages", self._create),
            ("GET", message, self._get),
            ("PUT", message + "/reactions/{emoji}/@me", self._react),
            ("PATCH", message, self._edit),
            ("DELETE", message, self._delete),
        ):
            self.app.router.add_route(method, "/api" + path, self._served(handler))
        self.app.router.add_get("/gateway/", self._socket)
        self.app.router.add_get("/cdn/{message}", self._download)

    @property
    def settings(self):
        return {"discord_token": TOKEN, "discord_api_url": f"{self.url}/api"}

    # The test's side.

    def dm(self, user):
        known = next((c for c in self.channels.values() if c.user == user), None)
        return known.id if known else self._add_channel(user=user).id

    async def new_channel(self, parent=None, private=False):
        channel = self._add_channel(parent=parent, private=private)
        await self._dispatch(
            "THREAD_CREATE" if parent else "CHANNEL_CREATE", lambda _: self._channel(channel)
        )
        return channel.id

    async def open_thread(self, user, message):
        """It takes the message's id, and begins with a starter that points at the message."""
        thread = self.channels[message.id] = Channel(message.id, parent=message.channel)
        await self._dispatch("THREAD_CREATE", lambda _: self._channel(thread))
        await self.say(user, thread.id, "", reply_to=message.id, extra={"type": 21})
        return thread.id

    async def forward(self, user, channel, text, file=None):
        message = Message(self._new_id(), channel, user, text, file=file)
        whole = self._json(self._add(message), _CONTENT_INTENT)
        inner = {
            name: whole[name] for name in ("type", "content", "attachments", "mentions", "flags")
        }
        inner |= {"embeds": [], "timestamp": "2026-03-02T09:30:00+00:00", "edited_timestamp": None}
        message.extra = {
            "content": "",
            "attachments": [],
            "message_snapshots": [{"message": inner}],
            "message_reference": {"type": 1, "message_id": "5", "channel_id": "6"},
        }
        await self._dispatch("MESSAGE_CREATE", lambda intents: self._json(message, intents))
        return message

    async def say(self, user, channel, text, **more):
        message = self._add(Message(self._new_id(), channel, user, text, **more))
        await self._dispatch("MESSAGE_CREATE", lambda intents: self._json(message, intents))
        return message

    async def edit(self, message, text=None, **extra):
        """With no text it is Discord's own change, such as a link's preview."""
        if text is not None:
            message.text, extra["edited_timestamp"] = text, datetime.now(UTC).isoformat()
        message.extra |= extra
        await self._dispatch("MESSAGE_UPDATE", lambda intents: self._json(message, intents))

    async def press(self, user, message, custom_id):
        data = {"custom_id": custom_id, "component_type": 2}
        return await self._interact(user, message.channel, 3, data, message=self._json(message))

    async def slash(self, user, channel, name, text=None):
        [command] = [command for command in self.commands if command["name"] == name]
        options = [{"name": command["options"][0]["name"], "type": 3, "value": text}]
        data = {"id": "1", "name": name, "type": 1, "options": options if text else []}
        return await self._interact(user, channel, 2, data)

    async def invalidate_sessions(self):
        """The bot must identify again, and nothing is replayed to it."""
        sessions, self._sessions = self._sessions, {}
        for socket in sessions:
            await socket.send_json({"op": 9, "d": False})

    def replies(self, channel):
        return [m for m in self._visible(channel) if m.author == BOT]

    @property
    def connected(self):
        return bool(self._sessions)

    # The gateway.

    async def _socket(self, http):
        socket = web.WebSocketResponse()
        await socket.prepare(http)
        await socket.send_json({"op": 10, "d": {"heartbeat_interval": 41_250}})
        try:
            async for frame in socket:
                sent = frame.json() if frame.type is WSMsgType.TEXT else {"op": None}
                if sent["op"] == 1:
                    await socket.send_json({"op": 11})
                elif sent["op"] == 6:
                    await socket.send_json({"op": 9, "d": False})
                elif sent["op"] == 2:
                    await self._identify(socket, sent["d"])
        finally:
            self._sessions.pop(socket, None)
        return socket

    async def _identify(self, socket, given):
        self.starts_left -= 1
        if given["token"] != TOKEN:
            return await socket.close(code=4004)
        if given["intents"] & _CONTENT_INTENT and not self.content_intent:
            return await socket.close(code=4014)
        ready = {
            "user": self._user(BOT),
            "guilds": [{"id": str(GUILD), "unavailable": True}],
            "session_id": "session",
            "resume_gateway_url": self._gateway()["url"],
            "application": {"id": str(BOT), "flags": 0},
        }
        await socket.send_json({"op": 0, "s": 1, "t": "READY", "d": ready})
        await asyncio.sleep(self.guild_delay)
        self._sessions[socket] = given["intents"]
        shared = [c for c in self.channels.values() if not c.user and not c.archived]
        guild = {
            "id": str(GUILD),
            "name": "Home",
            "unavailable": False,
            "channels": [self._channel(c) for c in shared if not c.parent],
            "threads": [self._channel(c) for c in shared if c.parent],
        }
        await socket.send_json({"op": 0, "s": 2, "t": "GUILD_CREATE", "d": guild})

    async def _dispatch(self, name, payload):
        for socket, intents in list(self._sessions.items()):
            if not socket.closed:
                await socket.send_json({"op": 0, "s": 3, "t": name, "d": payload(intents)})

    async def _interact(self, user, channel, kind, data, **more):
        interaction = Interaction(self._new_id())
        self._interactions[interaction.id] = interaction
        member = {"user": self._user(user), "roles": [], "flags": 0, "permissions": "0"}
        in_guild = {"guild_id": str(GUILD), "member": member}
        payload = {
            "id": str(interaction.id),
            "application_id": str(BOT),
            "type": kind,
            "token": "token",
            "version": 1,
            "data": data,
            "channel": self._channel(self.channels[channel]),
            "app_permissions": str(self.permissions & ~self.channels[channel].denied),
            "locale": "en-GB",
            "attachment_size_limit": FILE_LIMIT,
            **({"user": self._user(user)} if self.channels[channel].user else in_guild),
            **more,
        }
        await self._dispatch("INTERACTION_CREATE", lambda _: payload)
        return interaction

    # REST.

    def _served(self, handler):
        async def serve(http):
            status, headers = 200, {"Content-Type": "application/json", "Via": "1.1 google"}
            try:
                signed = http.headers.get("Authorization") == f"Bot {TOKEN}"
                if not signed and "token" not in http.match_info:
                    raise ApiError(401, 0, "401: Unauthorized")
                if channel := http.match_info.get("channel"):
                    if int(channel) not in self.channels:
                        raise ApiError(404, 10003, "Unknown Channel")
                    if self.channels[int(channel)].denied & VIEW:
                        raise ApiError(403, 50001, "Missing Access")
                    if http.method != "GET" and "/messages" in http.path:
                        self._limit((http.method, channel), headers)
                body = handler(http, await self._body(http))
            except ApiError as error:
                status, body = error.status, error.body
                self.refusals.append((status, http.path))
            return web.Response(body=json.dumps(body).encode(), status=status, headers=headers)

        return serve

    def _limit(self, bucket, headers):
        now = time.monotonic()
        recent = self._writes[bucket] = [
            t for t in self._writes[bucket] if now - t < _BUCKET_SECONDS
        ]
        if self.floods or len(recent) >= _BUCKET:
            self.floods = max(self.floods - 1, 0)
            error = ApiError(429, 0, "You are being rate limited.")
            error.body["retry_after"] = 0.3 if len(recent) < _BUCKET else _BUCKET_SECONDS
            raise error
        recent.append(now)
        headers["X-RateLimit-Limit"] = str(_BUCKET)
        headers["X-RateLimit-Remaining"] = str(_BUCKET - len(recent))
        headers["X-RateLimit-Reset-After"] = str(_BUCKET_SECONDS)

    @staticmethod
    async def _body(http):
        if http.content_type != "multipart/form-data":
            return json.loads(await http.read() or "{}")
        body = {}
        async for part in await http.multipart():
            if part.filename:
                body["file"] = (part.filename, bytes(await part.read()))
                body["file_type"] = part.headers.get("Content-Type", "")
            else:
                body |= json.loads(await part.read())
        return body

    def _application(self, *_):
        return {
            **dict.fromkeys(("name", "description", "verify_key"), "Recado"),
            **dict.fromkeys(("bot_public", "bot_require_code_grant"), False),
            "id": str(BOT),
            "icon": None,
            "owner": self._user(1),
            "flags": _CONTENT_FLAG if self.content_intent else 0,
        }

    def _gateway(self, *_):
        starts = {"total": 1000, "remaining": self.starts_left, "reset_after": 60_000}
        url = f"{self.url.replace('http', 'ws')}/gateway/"
        return {"url": url, "shards": 1, "session_start_limit": starts}

    def _guilds(self, *_):
        return [{"id": str(GUILD), "name": "Home", "permissions": str(self.permissions)}]

    def _open_dm(self, _, body):
        if int(body["recipient_id"]) in self.channels:
            raise ApiError(400, 50033, "Invalid Recipient(s)")
        return self._channel(self.channels[self.dm(int(body["recipient_id"]))])

    def _set_commands(self, _, commands):
        _require(len(commands) <= 100, "too many commands")
        for one in (*commands, *(option for c in commands for option in c.get("options", []))):
            _require(re.fullmatch(r"[-_a-z0-9]{1,32}", one["name"]), "name")
            _require(1 <= len(one["description"]) <= 100, "description")
        self.commands = commands
        return commands

    def _respond(self, http, body):
        interaction = self._interactions[int(http.match_info["id"])]
        if interaction.response:
            raise ApiError(400, 40060, "Interaction has already been acknowledged.")
        interaction.response = body  # kept even if late, since a test's machine may be slow
        if time.monotonic() - interaction.at > 3:
            raise ApiError(404, 10062, "Unknown interaction")
        return {"interaction": {"id": str(interaction.id), "type": body["type"]}}

    def _archived(self, http, _):
        parent = int(http.match_info["channel"])
        threads = [c for c in self.channels.values() if c.parent == parent and c.archived]
        threads = [c for c in threads if not c.private]
        return {"threads": [self._channel(c) for c in threads], "members": [], "has_more": False}

    def _history(self, http, _):
        _require((limit := int(http.query["limit"])) <= 100, "limit")
        found = self._visible(channel := int(http.match_info["channel"]))
        found = [] if self.channels[channel].denied & HISTORY else found
        found = [m for m in found if m.id > int(http.query["after"])][:limit]
        return [self._json(message) for message in reversed(found)]

    def _get(self, http, _):
        if self.channels[int(http.match_info["channel"])].denied & HISTORY:
            raise ApiError(403, 50001, "Missing Access")
        return self._json(self._find(http))

    def _react(self, http, _):
        self._find(http).reactions.append(http.match_info["emoji"])
        return {}

    def _delete(self, http, _):
        if (message := self._find(http)).author != BOT:
            if self.channels[message.channel].user:
                raise ApiError(403, 50003, "Cannot execute action on a DM channel")
            raise ApiError(403, 50013, "Missing Permissions")
        message.deleted = True
        return {}

    def _require_permissions(self, channel, body):
        if channel.user in self.blocked:
            raise ApiError(403, 50007, "Cannot send messages to this user")
        if channel.locked:
            raise ApiError(403, 160005, "Thread is locked")
        if channel.denied & (
            (SEND_IN_THREADS if channel.parent else SEND) | ATTACH * ("file" in body)
        ):
            raise ApiError(403, 50013, "Missing Permissions")
        if channel.denied & HISTORY and body.get("message_reference"):
            raise ApiError(400, 160002, "Cannot reply without permission to read message history")

    def _create(self, http, body):
        channel, nonce = int(http.match_info["channel"]), body.get("nonce")
        _require(len(nonce or "") <= 25, "nonce")
        self._require_permissions(self.channels[channel], body)
        earlier = [m for m in self.replies(channel) if nonce and m.nonce == nonce]
        if earlier and body.get("enforce_nonce"):
            return self._json(earlier[0])
        if len(body.get("file", ("", b""))[1]) > FILE_LIMIT:
            raise ApiError(413, 40005, "Request entity too large")
        if body.get("flags", 0) & VOICE:
            if body.get("content") or not body.get("file_type", "").startswith("audio/"):
                raise ApiError(400, 50160, "Voice messages must have a single audio attachment")
            if not {"duration_secs", "waveform"} <= set(body["attachments"][0]):
                raise ApiError(400, 50161, "Voice messages must have supporting metadata")
        message = Message(self._new_id(), channel, BOT, "", file=body.get("file"), nonce=nonce)
        message.flags, message.is_bot = body.get("flags", 0), True
        if reference := body.get("message_reference"):
            exists = any(m.id == int(reference["message_id"]) for m in self._visible(channel))
            _require(exists or reference.get("fail_if_not_exists") is False, "message_reference")
            message.reply_to = int(reference["message_id"]) if exists else None
        self._fill(message, body)
        self._add(message)
        self.channels[channel].archived = False
        echo = self._dispatch("MESSAGE_CREATE", lambda intents: self._json(message, intents))
        self._echo = asyncio.ensure_future(echo)
        if self.lost_replies:
            self.lost_replies -= 1
            raise ApiError(503, 0, "Service Unavailable")
        return self._json(message)

    def _edit(self, http, body):
        message = self._find(http)
        if message.author != BOT:
            raise ApiError(403, 50005, "Cannot edit a message authored by another user")
        if self.channels[message.channel].archived:
            raise ApiError(400, 50083, "Thread is archived")
        self._fill(message, body)
        message.edits += 1
        return self._json(message)

    @staticmethod
    def _fill(message, body):
        text, rows = body.get("content") or "", body.get("components") or []
        _require(len(text.encode("utf-16-le")) <= 2 * TEXT_LIMIT, "content")
        if not (text.strip() or message.file):
            raise ApiError(400, 50006, "Cannot send an empty message")
        _require(len(rows) <= 5 and all(1 <= len(r["components"]) <= 5 for r in rows), "rows")
        buttons = [button for row in rows for button in row["components"]]
        _require(len({b["custom_id"] for b in buttons}) == len(buttons), "custom ids repeat")
        _require(all(len(b["custom_id"]) <= 100 and len(b["label"]) <= 80 for b in buttons), "size")
        allowed = body.get("allowed_mentions", {"parse": ["everyone"], "replied_user": True})
        message.pings |= bool(allowed.get("parse") and re.search("<@|@everyone|@here", text))
        message.pings |= bool(allowed.get("replied_user") and message.reply_to)
        message.pinged = [int(user) for user in allowed.get("users", ()) if f"<@{user}>" in text]
        message.text = text
        if "components" in body:
            message.buttons = {button["label"]: button["custom_id"] for button in buttons}

    async def _download(self, http):
        if self.urls_expire and http.query["by"] != "rest":
            raise web.HTTPNotFound
        return web.Response(body=self.messages[int(http.match_info["message"])].file[1])

    # State, and its form on the wire.

    def _new_id(self):
        self._last_id = max(self._last_id + 1, (int(time.time() * 1000) - _EPOCH_MS + 1) << 22)
        return self._last_id

    def _add_channel(self, **fields):
        channel = Channel(self._new_id(), **fields)
        self.channels[channel.id] = channel
        return channel

    def _add(self, message):
        self.messages[message.id] = message
        return message

    def _visible(self, channel):
        return [m for m in self.messages.values() if m.channel == channel and not m.deleted]

    def _find(self, http):
        message = self.messages.get(int(http.match_info["message"]))
        if not message or message.deleted or message.channel != int(http.match_info["channel"]):
            raise ApiError(404, 10008, "Unknown Message")
        return message

    @staticmethod
    def _user(user, *, is_bot=False):
        name = "Recado" if user == BOT else f"User{user}"
        fields = {"discriminator": "0", "avatar": None, "bot": is_bot or user == BOT}
        return {"id": str(user), "username": name, **fields}

    def _channel(self, channel):
        if channel.user:
            return {"id": str(channel.id), "type": 1, "recipients": [self._user(channel.user)]}
        last = [str(message.id) for message in self._visible(channel.id)[-1:]]
        shared = {"id": str(channel.id), "guild_id": str(GUILD), "name": "general", "position": 0}
        shared |= {"type": 0, "last_message_id": last[0] if last else None}
        if not channel.parent:
            return shared
        metadata = {"archived": channel.archived, "auto_archive_duration": 60}
        return shared | {
            "type": 12 if channel.private else 11,
            "parent_id": str(channel.parent),
            "owner_id": "1",
            "message_count": 0,
            "member_count": 0,
            "thread_metadata": metadata | {"archive_timestamp": datetime.now(UTC).isoformat()},
        }

    def _json(self, message, intents=None, *, quoted=False):
        """With `intents` it goes by the gateway, and otherwise by REST."""
        direct = self.channels[message.channel].user
        mentioned = {int(user) for user in re.findall(r"<@!?(\d+)>", message.text)}
        granted = self.content_intent if intents is None else intents & _CONTENT_INTENT
        readable = granted or direct or BOT in (message.author, *mentioned)
        files = [message.file] if message.file and readable else []
        url = f"{self.url}/cdn/{message.id}?by={'rest' if intents is None else 'gateway'}"
        body = {
            "id": str(message.id),
            "channel_id": str(message.channel),
            "type": 19 if message.reply_to else 0,
            "author": self._user(message.author, is_bot=message.is_bot),
            "content": message.text if readable else "",
            "mentions": [self._user(user) for user in mentioned],
            "flags": message.flags,
            "attachments": [
                {"id": "1", "filename": name, "size": len(content), "url": url, "proxy_url": url}
                for name, content in files
            ],
        }
        if intents is not None and not direct:
            body["guild_id"] = str(GUILD)
        if message.reply_to and not quoted:
            replied = self._json(self.messages[message.reply_to], intents, quoted=True)
            body["referenced_message"] = replied
            body["message_reference"] = {"message_id": replied["id"], "channel_id": message.channel}
        return body | message.extra
