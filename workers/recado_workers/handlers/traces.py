"""Traces are pruned, erased on request, and follow their account."""

import asyncio

from recado_core import traces
from recado_workers import hooks
from recado_workers.services import Services


@hooks.standing_task
async def prune_traces(services: Services) -> None:
    await traces.prune(services.store, services.settings)
    await asyncio.sleep(10)


@hooks.forgetting
async def erase_traces(event: hooks.Forgetting) -> None:
    await traces.erase(event.batch, event.audience, event.matches)


@hooks.accounts_moved
async def move_traces(move: hooks.AccountsMoved) -> None:
    for trace in await traces.of(move.services.store, move.source):
        if trace.origin.account in move.accounts:
            traces.delete(move.batch, [f"{move.source} {trace.id}"])
            traces.save(move.batch, trace.but(origin=trace.origin.but(audience=move.target)))
