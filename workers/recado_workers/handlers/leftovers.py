"""/forget reaches what work leaves behind: approvals, failures and the console's screen."""

from collections.abc import Callable

from recado_core import approvals, console_chat, outbox, set_aside
from recado_core.messages import Origin, Outgoing
from recado_workers import hooks


async def _chooser(event: hooks.Forgetting) -> Callable[[Origin | Outgoing, str], bool]:
    """Accounts find what a person did in private before those were linked."""
    accounts = await event.accounts()

    def chosen(of: Origin | Outgoing, wording: str) -> bool:
        theirs = of.audience == event.audience or (of.chat.private and of.account in accounts)
        return theirs and event.may_erase(of.account) and event.matches(wording)

    return chosen


@hooks.forgetting
async def erase_decided_approvals(event: hooks.Forgetting) -> None:
    chosen = await _chooser(event)
    await approvals.erase_decided(event.batch, lambda one: chosen(one.origin, one.wording))


@hooks.forgetting
async def erase_set_aside(event: hooks.Forgetting) -> None:
    chosen = await _chooser(event)
    await set_aside.drop(event.batch, lambda one: chosen(one.origin, one.wording))


@hooks.forgetting
async def erase_failed_deliveries(event: hooks.Forgetting) -> None:
    chosen = await _chooser(event)
    await outbox.drop_failures(event.batch, lambda one: chosen(one.message, one.wording))


@hooks.forgetting
async def erase_console_screen(event: hooks.Forgetting) -> None:
    for account in await event.accounts():
        await console_chat.erase(event.batch, account, event.matches)
