"""Making an owner of whoever sends the code that only this terminal shows."""

import asyncio
import contextlib
import re
import secrets
from collections.abc import Sequence

from recado_bot.adapters.base import Event
from recado_bot.adapters.notebook import Notebook
from recado_cli.stores import running_stores
from recado_cli.wizard import held, prompts
from recado_cli.wizard.apps import AppSetup
from recado_cli.wizard.setup import Setup
from recado_core.errors import SetupError
from recado_core.mailbox.messages import Chat, Incoming, Sender
from recado_core.oversight.redaction import Redactor
from recado_core.process.background import cancel
from recado_core.process.resources import Resources
from recado_core.storage.lease import LeaseTaken

_LETTERS = "23456789ABCDEFGHJKMNPQRSTUVWXYZ"  # none that looks like another
_CODE_LENGTH = 8


def claim(setup: Setup, app: AppSetup) -> None:
    asyncio.run(_claim(setup, app, app.invitation(setup.settings)))


async def _claim(setup: Setup, app: AppSetup, invitation: str) -> None:
    from recado_bot.adapters.configured import configured_adapters

    async with running_stores(setup.settings), contextlib.AsyncExitStack() as stack:
        resources = await stack.enter_async_context(Resources(setup.settings))
        try:
            lease = await stack.enter_async_context(
                resources.leases.hold(f"gateway:{app.platform}")
            )
        except LeaseTaken:
            raise SetupError(
                f"Recado is running, and gets {app.title}'s messages. Stop it, and try again."
            ) from None
        adapters = {adapter.platform: adapter for adapter in configured_adapters(setup.settings)}
        for adapter in adapters.values():
            stack.push_async_callback(adapter.close)
        listener = _Listener(setup, invitation, Notebook(lease, app.platform))
        listening = asyncio.create_task(adapters[app.platform].listen(listener))
        claimed = asyncio.create_task(listener.claimed.wait())
        try:
            done, _ = await asyncio.wait([listening, claimed], return_when="FIRST_COMPLETED")
            done.pop().result()
        finally:
            await cancel(task for task in (listening, claimed) if not task.done())
        await held.release(setup.settings)


class _Listener:
    def __init__(self, setup: Setup, invitation: str, notebook: Notebook) -> None:
        self.notebook = notebook
        self._setup = setup
        self._invitation = invitation
        self._code = ""
        self._problem: str | None = None
        self._hinted = False
        self.claimed = asyncio.Event()

    async def report(self, problem: str | None) -> None:
        if problem and problem != self._problem:
            prompts.bad(f"{Redactor(self._setup.settings)(problem)}. Still trying.")
        self._problem = problem
        if not problem and not self._code:  # only now: some apps drop what came before
            self._invite()

    async def accept(self, events: Sequence[Event]) -> list[str | None]:
        held.keep(self._setup.settings, [self._judge(event) for event in events])
        return [None] * len(events)

    async def may_invite(self, chat: Chat, sender: Sender) -> bool:
        """Anyone may be the owner until the code is sent."""
        return True

    def _invite(self) -> None:
        self._code = "".join(secrets.choice(_LETTERS) for _ in range(_CODE_LENGTH))
        prompts.say(self._invitation.replace("{code}", self._code), "bold")
        prompts.say("Whoever sends it becomes an owner. Waiting…")

    def _judge(self, event: Event) -> Event:
        if not isinstance(event, Incoming) or not self._code or self.claimed.is_set():
            return event
        # Short, so that one message cannot hold many guesses.
        if self._code not in re.sub(r"[\s-]", "", event.text[:100].upper()):
            if event.chat.private and not self._hinted:
                self._hinted = True
                prompts.say("A message came without the code. It is kept for later.")
            return event
        if not event.chat.private:
            prompts.bad("The code was sent to a group, where others saw it. Use this in private:")
            self._invite()
            return event
        owners = dict.fromkeys([*self._setup.settings.owners, event.sender.account])
        self._setup.save({"RECADO_OWNERS": ",".join(owners)})
        prompts.good(f"{event.sender.name} ({event.sender.account}) is an owner.")
        self.claimed.set()
        return event.but(text="/start")  # so they are greeted, and no model is asked about a code
