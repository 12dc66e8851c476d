"""The overview, and trying again what failed."""

import itertools
from datetime import date, timedelta
from operator import attrgetter
from typing import NamedTuple

from starlette.exceptions import HTTPException
from starlette.responses import Response

from recado_console.status import Status
from recado_console.viewer import Viewer
from recado_console.visit import Visit
from recado_core.mailbox import dead_letters, outbox
from recado_core.oversight import audit
from recado_core.spending import ledger
from recado_core.spending.ledger import Period

_GONE = "That is no longer on the list."


class Day(NamedTuple):
    date: date
    usd: float
    so_far: float


async def show(visit: Visit) -> Response:
    store, today = visit.store, ledger.today(visit.settings)
    dates = [today.replace(day=number) for number in range(1, today.day + 1)]
    amounts = [await ledger.spent(store, Period.DAY, day) for day in dates]
    rows = await ledger.details(store, Period.MONTH, today)
    return visit.page(
        "overview",
        viewer=await Viewer.of(visit),
        status=await Status.read(store, visit.settings),
        days=list(map(Day, dates, amounts, itertools.accumulate(amounts))),
        last_day=Period.MONTH.next_start(today) - timedelta(days=1),
        spent_by={v: ledger.summed(rows, attrgetter(v)) for v in ("audience", "model", "purpose")},
    )


async def settle_failure(visit: Visit) -> Response:
    viewer, batch = await Viewer.of(visit), visit.store.batch()
    retry = visit.choice("action", "retry", "dismiss") == "retry"
    found = await outbox.drop_failures(batch, lambda one: one.message.id == visit["id"], once=True)
    if not found:
        raise HTTPException(404, _GONE)
    if retry and not found[0].whole:
        raise HTTPException(409, "That message was too large to keep, so it cannot be sent again.")
    if retry:
        outbox.send(batch, found[0].message)
    action = "delivery retried" if retry else "delivery dismissed"
    audit.note(batch, viewer.origin, "console", action, found[0].message.chat.address)
    await batch.commit()
    return visit.redirect("/", "It is being sent again." if retry else "Dismissed.")


async def settle_set_aside(visit: Visit) -> Response:
    viewer, batch = await Viewer.of(visit), visit.store.batch()
    retry = visit.choice("action", "retry", "dismiss") == "retry"
    if not (found := await dead_letters.drop(batch, lambda one: one.id == visit["id"], once=True)):
        raise HTTPException(404, _GONE)
    if retry:
        await dead_letters.post_again(batch, found[0])
    action = "turn retried" if retry else "turn dismissed"
    audit.note(batch, viewer.origin, "console", action, found[0].origin.account)
    await batch.commit()
    return visit.redirect("/", "It is in the queue again." if retry else "Dismissed.")
