"""Chaining the audit log."""

from recado_core.oversight import audit_log
from recado_workers.runtime import hooks
from recado_workers.runtime.services import Services


@hooks.every(1)
async def chain_audit_log(services: Services) -> None:
    await audit_log.chain(services.store, services.redact)
