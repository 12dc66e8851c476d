"""A person on Telegram."""

import re

from tests.standins.telegram import USERNAME
from tests.support.waiting import until

GROUP = -100500


class Phone:
    def __init__(self, telegram, user, chat=None):
        self.telegram = telegram
        self.user = user
        self.chat = chat or user
        self.account = f"telegram:{user}"
        self._offered = {}

    def says(self, text, **more):
        return self.telegram.say(self.user, text, chat=self.chat, **more)

    def in_group(self, chat=GROUP):
        """The same person, looking at a group."""
        return Phone(self.telegram, self.user, chat)

    async def mentions(self, text, expecting="", **more):
        return await self.asks(f"@{USERNAME} {text}", expecting, **more)

    @property
    def messages(self):
        """The bot's messages that are now on the screen."""
        return self.telegram.replies(self.chat)

    @property
    def texts(self):
        return [message.text for message in self.messages]

    async def sees(self, text, *, after=0):
        """Wait for a message that holds `text`, and whose id is above `after`."""
        return await until(
            lambda: next((m for m in self.messages if text in m.text and m.id > after), None),
            lambda: f"{text!r} is not among {self.texts}",
        )

    async def asks(self, text, expecting="", **more):
        """Say something, and return the next message that holds `expecting`."""
        return await self.sees(expecting, after=self.says(text, **more).id)

    async def sees_card(self, text=""):
        """Wait for a message with buttons that holds `text`, and that was not returned before."""
        card = await until(
            lambda: next(
                (
                    m
                    for m in self.messages
                    if m.buttons and text in m.text and m.id not in self._offered
                ),
                None,
            ),
            lambda: f"no card with {text!r} among {self.texts}",
        )
        self._offered[card.id] = card.buttons
        return card

    def presses(self, card, label):
        """Works after the buttons are gone too, as on a phone that is slow to update."""
        buttons = card.buttons or self._offered[card.id]
        [data] = [data for text, data in buttons.items() if label in text]
        return self.telegram.press(self.user, card, data)

    async def approves(self, text=""):
        card = await self.sees_card(text)
        self.presses(card, "Approve")
        return card

    async def link_code(self):
        return re.search(r"/link \S{9}", (await self.asks("/link", "Within")).text)[0]

    async def claims(self, code):
        """Type a link code, and tap this side's card."""
        self.says(code)
        self.presses(card := await self.sees_card("you?"), "Link")
        await until(lambda: "Now confirm" in card.text, lambda: self.texts)
        return card

    async def links(self, other):
        """Bring `other` into this person."""
        card = await other.claims(await self.link_code())
        self.presses(await self.sees_card("you?"), "Link")
        await other.sees("Linked", after=card.id)

    async def forgets(self, words):
        """Send /forget and agree. It returns the card as it was before the tap."""
        card = await self.asks(f"/forget {words}", "for good")
        shown = card.text
        self.presses(card, "Forget")
        await until(lambda: "Forgotten" in card.text, lambda: self.texts)
        return shown
