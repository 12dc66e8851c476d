"""What a task has to work with: one new owner's chat, and a look at what came of it."""

import asyncio
import re
from collections.abc import Awaitable, Callable
from datetime import datetime, timedelta
from pathlib import Path
from zoneinfo import ZoneInfo

from recado_bot.adapters.base import Part
from recado_cli.evals.phones import Phones
from recado_core.identity import people
from recado_core.identity.ids import AccountId, AudienceId, MessageId, audience_of, new_id
from recado_core.mailbox import inbox, outbox
from recado_core.mailbox.messages import Attachment, Chat, Incoming, Press, Sender
from recado_core.oversight import approvals
from recado_core.schedules import stored
from recado_core.schedules.schedule import Schedule
from recado_core.settings.models import Tier
from recado_workers.llm.call import ModelCall
from recado_workers.runtime.services import Services

ZONE = ZoneInfo("Europe/Lisbon")
CAPTURE_SECONDS = 2
_SOON_SECONDS = 30
_MOST_TAPS = 10


class TaskFailed(Exception):
    """The outcome is not the one that was asked for."""


def expect(holds: object, otherwise: str) -> None:
    if not holds:
        raise TaskFailed(otherwise)


def says(text: str, *patterns: str, what: str = "the answer") -> None:
    for pattern in patterns:
        expect(re.search(pattern, text, re.IGNORECASE), f"{what} lacks /{pattern}/: {text[:200]!r}")


class Trial:
    def __init__(
        self,
        account: AccountId,
        services: Services,
        phones: Phones,
        calls: list[ModelCall],
        web: str,
    ) -> None:
        self.account = account
        self.web = web
        self.taps = 0
        self.services = services
        self.audience = AudienceId("")
        self._phones = phones
        self._all_calls = calls
        self._sender = Sender(account=account, name="Sam")
        self._chat = Chat(platform=phones.platform, id=account.partition(":")[2])

    async def begin(self) -> None:
        await self._submit("/start")
        person = await people.by_account(self.services.store, self._sender.account)
        assert person is not None
        self.audience = person.audience
        await self.settle()

    async def ask(self, text: str) -> None:
        """Say something, and leave any card waiting."""
        await self._submit(text)
        await self.settle()

    async def say(
        self,
        text: str,
        *,
        file: tuple[str, bytes] | None = None,
        deny: bool = False,
        **more: object,
    ) -> str:
        """Send a message, and return all that comes back.

        Each approval is given, unless told to `deny`. `more` has other fields of the message, such
        as a `quote`.
        """
        before = set(self.screen)
        await self._submit(text, file, **more)
        await self.settle()
        while cards := [(m, part) for m, part in self.screen.items() if _is_an_approval(part)]:
            (message, card), self.taps = cards[0], self.taps + 1
            expect(self.taps <= _MOST_TAPS, "it keeps asking for approval")
            buttons = [button for row in card.buttons for button in row]
            wanted = f":{approvals.State.DENIED if deny else approvals.State.APPROVED}"
            data = next(button.data for button in buttons if button.data.endswith(wanted))
            press = Press(
                event_id=new_id(),
                chat=self._chat,
                sender=self._sender,
                data=data,
                message_id=message,
            )
            await self._phones.submit(press)
            await self.settle()
        return "\n".join(part.body.text for m, part in self.screen.items() if m not in before)

    async def come_back_later(self) -> None:
        """Notes have been taken, and the conversation is a new one."""
        await self.settle(soon=True)
        await self.say("/new")

    async def settle(self, *, soon: bool = False) -> None:
        """Wait until no work is left.

        With `soon`, also wait for work that is put off for a moment, such as taking notes.
        """
        store = self.services.store
        while True:
            busy = await inbox.with_work(store)
            busy += await inbox.due_within(store, _SOON_SECONDS) if soon else []
            busy += await inbox.with_work(store)  # it may have fallen due between the two
            unsent = await outbox.length(store, self._chat.platform)
            if not unsent and self.audience not in map(audience_of, busy):
                return
            await asyncio.sleep(0.1)

    async def _submit(
        self, text: str, file: tuple[str, bytes] | None = None, **more: object
    ) -> None:
        sent = (Attachment(reference=new_id(), name=file[0]),) if file else ()
        self._phones.uploads |= {one.reference: file[1] for one in sent if file}
        await self._phones.submit(
            Incoming(
                event_id=new_id(), chat=self._chat, sender=self._sender, text=text, attachments=sent
            ).but(**more)
        )

    @property
    def screen(self) -> dict[MessageId, Part]:
        return self._phones.screens[self._chat.id]

    @property
    def calls(self) -> list[ModelCall]:
        return [call for call in self._all_calls if call.origin.audience == self.audience]

    @property
    def last_prompt(self) -> str:
        last = next(call for call in reversed(self.calls) if call.tier is not Tier.CHEAP)
        return "\n".join(message.content for message in last.messages)

    def path(self, name: str) -> Path:
        (folder := self.services.settings.workspace(self.audience)).mkdir(
            parents=True, exist_ok=True
        )
        return folder / name

    def read(self, name: str) -> str:
        expect(self.path(name).is_file(), f"there is no file {name}")
        return self.path(name).read_text()

    async def schedules(self) -> list[Schedule]:
        return await stored.of(self.services.store, self.audience)

    async def only_schedule(self) -> Schedule:
        found = await self.schedules()
        expect(len(found) == 1, f"{len(found)} things are scheduled, and not one")
        return found[0]


def _is_an_approval(part: Part) -> bool:
    return bool(part.buttons) and part.buttons[0][0].data.startswith(approvals.ApprovalTap.kind)


def local(days: int, hour: int, minute: int = 0) -> datetime:
    """Give that time of day, some days from today."""
    day = datetime.now(ZONE) + timedelta(days=days)
    return day.replace(hour=hour, minute=minute, second=0, microsecond=0)


Task = Callable[[Trial], Awaitable[None]]
TASKS: dict[str, Task] = {}


def task(function: Task) -> Task:
    TASKS[function.__name__] = function
    return function
