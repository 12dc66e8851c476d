"""Keeping the audit log: chaining, pruning and erasing."""

import asyncio

from recado_core import audit_log
from recado_core.audit import Event
from recado_core.ids import is_group
from recado_workers import hooks
from recado_workers.services import Services


@hooks.standing_task
async def chain_audit_log(services: Services) -> None:
    await audit_log.chain(services.store, services.redact)


@hooks.standing_task
async def prune_audit_log(services: Services) -> None:
    await asyncio.sleep(30)
    await audit_log.prune(services.store, services.settings)


@hooks.forgetting
async def erase_audited_content(event: hooks.Forgetting) -> None:
    await audit_log.chain(event.services.store, event.services.redact)
    accounts = await event.accounts()

    def chosen(of: Event, content: str) -> bool:
        private = of.audience is not None and not is_group(of.audience)
        theirs = of.audience == event.audience or (private and of.account in accounts)
        return theirs and event.may_erase(of.account) and event.matches(content)

    await audit_log.erase(event.batch, chosen)
