"""People on the Telegram stand-in."""

import itertools

from tests.standins.telegram import USERNAME, File
from tests.support.apps.seat import App, Seat


class _Shown:
    def __init__(self, message):
        self.message = message
        self.file = message.file and (message.file.name, message.file.content)
        self.is_voice = "voice" in message.attachment
        self.is_photo = "photo" in message.attachment

    @property
    def edits(self):
        return len(self.versions) - 1

    @property
    def pinged(self):
        return [f"telegram:{e['user']['id']}" for e in self.entities if e["type"] == "text_mention"]

    def __getattr__(self, name):
        return getattr(self.message, name)


class TelegramSeat(Seat):
    def __init__(self, server, user, chat, thread=None):
        super().__init__(f"telegram:{user}")
        self._server, self._user, self._chat, self._thread = server, user, chat, thread

    @property
    def messages(self):
        return [_Shown(m) for m in self._server.replies(self._chat) if m.thread == self._thread]

    async def says(self, text, *, file=None, reply_to=None, mention=False):
        return self._server.say(
            self._user,
            f"@{USERNAME} {text}" if mention else text,
            chat=self._chat,
            thread=self._thread,
            reply_to=reply_to,
            document=file and File(*file),
        )

    async def edits(self, message, text, *, mention=False):
        self._server.edit(message, f"@{USERNAME} {text}" if mention else text)

    async def forwards(self, text, *, file=None):
        origin = {"type": "hidden_user", "sender_user_name": "Eve", "date": 1772443800}
        return self._server.say(
            self._user, text, chat=self._chat, document=file and File(*file), forward_origin=origin
        )

    async def leaves(self):
        self._server.block(self._user)

    async def returns(self):
        self._server.block(self._user, blocked=False)
        return self

    def reactions_to(self, message):
        return message.reactions

    async def presses(self, card, label):
        self._server.press(self._user, card.message, await self._button(card, label))

    async def in_new_thread(self):
        return TelegramSeat(self._server, self._user, self._chat, 7)


class TelegramApp(App):
    name = "telegram"

    def __init__(self, server):
        self.server, self.settings = server, {}  # every test has Telegram's settings
        self._groups = itertools.count(-100700, -1)

    def account(self, user):
        return f"telegram:{user}"

    async def private(self, user):
        return TelegramSeat(self.server, user, user)

    async def new_group(self, *users):
        chat = next(self._groups)
        return [TelegramSeat(self.server, user, chat) for user in users]

    async def slow_down(self):
        self.server.flood("sendMessage", times=2)
