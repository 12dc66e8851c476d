"""What every app's driver offers."""

from tests.support.waiting import until

OWNER, MEMBER, STRANGER = 1001, 1002, 1666


class Seat:
    """One person looking at one chat or thread.

    A driver adds `says(text, file=None, reply_to=None, mention=False)`, `presses(card, label)`,
    `edits(message, text, mention=False)`, `in_new_thread()`, `leaves()`, `returns()`,
    `reactions_to(message)` and `messages`: the bot's messages that are on the screen. Each has
    `id`, `text`, `buttons`, `reply_to`, `file`, `is_photo`, `is_voice`, `silent`, `edits` and `pinged` (the
    accounts), and stays current.
    """

    def __init__(self, account):
        self.account = account
        self._offered = {}

    @property
    def texts(self):
        return [message.text for message in self.messages]

    async def sees(self, text, *, besides=()):
        return await until(
            lambda: next(
                (m for m in self.messages if text in m.text and m.id not in besides), None
            ),
            lambda: f"{text!r} is not among {self.texts}",
        )

    async def asks(self, text, expecting="", **more):
        """Say something, and return the next message that holds `expecting`."""
        earlier = {message.id for message in self.messages}
        await self.says(text, **more)
        return await self.sees(expecting, besides=earlier)

    async def mentions(self, text, expecting="", **more):
        return await self.asks(text, expecting, mention=True, **more)

    async def sees_card(self, text=""):
        """Wait for a message with buttons that holds `text`, and that was not returned before."""

        def card():
            fresh = (m for m in self.messages if m.id not in self._offered)
            return next((m for m in fresh if m.buttons and text in m.text), None)

        found = await until(card, lambda: f"no card with {text!r} among {self.texts}")
        self._offered[found.id] = dict(found.buttons)
        return found

    async def sees_file(self, name):
        return await until(
            lambda: next((m for m in self.messages if m.file and m.file[0] == name), None), name
        )

    async def _button(self, card, label):
        """Works after the buttons are gone too, as in an app that is slow to update."""

        def found():
            changing = getattr(card, "seeds", None)  # reactions arrive one by one
            buttons = card.buttons or ({} if changing else self._offered.get(card.id, {}))
            return next((value for text, value in buttons.items() if label in text), None)

        return await until(found, lambda: f"no {label!r} among {card.buttons}")


class App:
    """A driver adds `name`, `settings`, `account(user)`, `private(user)`, `slow_down()`, and
    `new_group(*users)`, which returns a seat for each user."""

    async def group(self, *users):
        """An enabled group. The first user must be an owner."""
        seats = await self.new_group(*users)
        await seats[0].asks("/enable", "I am now on")
        return seats
