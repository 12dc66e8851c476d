"""People on the Discord stand-in."""

import re

from tests.standins.discord import BOT, SILENT, VOICE
from tests.support.apps.seat import App, Seat
from tests.support.waiting import until


class _Shown:
    def __init__(self, message):
        self.message = message
        self.is_voice = bool(message.flags & VOICE)
        self.is_photo = bool(message.file) and message.file[0].endswith(".png")
        self.silent = bool(message.flags & SILENT)
        self.pinged = [f"discord:{user}" for user in message.pinged]

    @property
    def text(self):
        """Escapes are undone, as the app does outside code. Styles stay as markup."""
        pieces = re.split(r"(```.*?```|`[^`]+`)", self.message.text, flags=re.DOTALL)
        pieces[::2] = [re.sub(r"\\(\W|_)", r"\1", piece) for piece in pieces[::2]]
        return "".join(pieces)

    def __getattr__(self, name):
        return getattr(self.message, name)


class DiscordSeat(Seat):
    def __init__(self, server, user, channel):
        super().__init__(f"discord:{user}")
        self._server, self.user, self.channel = server, user, channel

    @property
    def messages(self):
        return [_Shown(message) for message in self._server.replies(self.channel)]

    async def says(self, text, *, file=None, reply_to=None, mention=False):
        text = f"<@{BOT}> {text}" if mention else text
        replied = reply_to and reply_to.id
        return await self._server.say(self.user, self.channel, text, file=file, reply_to=replied)

    async def edits(self, message, text, *, mention=False):
        await self._server.edit(message, f"<@{BOT}> {text}" if mention else text)

    async def forwards(self, text, *, file=None):
        return await self._server.forward(self.user, self.channel, text, file)

    async def leaves(self):
        self._server.blocked.add(self.user)

    async def returns(self):
        self._server.blocked.discard(self.user)
        await self.says("/start")  # Discord says nothing of it
        return self

    def reactions_to(self, message):
        return message.reactions

    async def in_thread_on(self, message):
        thread = await self._server.open_thread(self.user, message.message)
        return DiscordSeat(self._server, self.user, thread)

    def beside(self, other):
        """The same person, looking at where `other` is."""
        return DiscordSeat(self._server, self.user, other.channel)

    async def presses(self, card, label):
        button = await self._button(card, label)
        await until(lambda: self._server.connected)  # Discord keeps no press for later
        return await self._server.press(self.user, card.message, button)

    async def in_new_thread(self, private=False):
        thread = await self._server.new_channel(self.channel, private)
        return DiscordSeat(self._server, self.user, thread)


class DiscordApp(App):
    name = "discord"

    def __init__(self, server):
        self.server, self.settings = server, server.settings
        self._was_up = False

    def account(self, user):
        return f"discord:{user}"

    async def private(self, user):
        await self._first_start()
        return DiscordSeat(self.server, user, self.server.dm(user))

    async def new_group(self, *users):
        await self._first_start()
        channel = await self.server.new_channel()
        return [DiscordSeat(self.server, user, channel) for user in users]

    async def slow_down(self):
        self.server.floods = 7  # more than discord.py retries by itself

    async def _first_start(self):
        """What is said before it is old history."""
        self._was_up = self._was_up or await until(lambda: self.server.connected)
