"""Keeping the audit log: chaining, pruning and erasing."""

import asyncio

from recado_core import audit_log, people
from recado_core.ids import PersonId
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
    store = event.services.store
    await audit_log.chain(store, event.services.redact)
    person = await people.get(store, PersonId(event.audience))
    accounts: set[str] = set(person.accounts) if person else set()
    await audit_log.erase(event.batch, event.audience, accounts, event.matches)
