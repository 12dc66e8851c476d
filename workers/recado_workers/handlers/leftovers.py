"""/forget reaches what work leaves behind: approvals, failures and the console's screen."""

from collections.abc import Callable

from recado_core import approvals, console_chat, outbox, people, set_aside
from recado_core.ids import AccountId, PersonId
from recado_core.messages import Origin, Outgoing
from recado_workers import hooks


async def _accounts(event: hooks.Forgetting) -> tuple[AccountId, ...]:
    person = await people.get(event.services.store, PersonId(event.audience))
    return person.accounts if person else ()


async def _chooser(event: hooks.Forgetting) -> Callable[[Origin | Outgoing, str], bool]:
    """Accounts find what a person did in private before those were linked."""
    accounts = await _accounts(event)

    def chosen(of: Origin | Outgoing, wording: str) -> bool:
        theirs = of.audience == event.audience or (of.chat.private and of.account in accounts)
        allowed = event.only_of is None or of.account in event.only_of
        return theirs and allowed and event.matches(wording)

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
    for account in await _accounts(event):
        await console_chat.erase(event.batch, account, event.matches)
