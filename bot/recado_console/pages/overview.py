"""The overview, and trying again what failed."""

import itertools
from datetime import date, timedelta
from operator import attrgetter
from typing import Any, NamedTuple

from starlette.exceptions import HTTPException
from starlette.responses import Response

from recado_console import menu
from recado_console.status import Status
from recado_console.viewer import Viewer
from recado_console.visit import Visit
from recado_core.mailbox import dead_letters, outbox
from recado_core.oversight import audit, model_health
from recado_core.spending import ledger
from recado_core.spending.ledger import Period

_GONE = "That is no longer on the list, so nothing was done."
_ERRORS = 5
_PARTS = {"console": "Console chat", "load": "Workload", "redis": "Storage", "worker": "Workers"}
_ADVICE = {
    "model": ("/chat", "Send a message to try it again"),
    "backups": ("/backups", "See the backups"),
    "budget": ("/people", "Change a budget"),
}


class DaySpending(NamedTuple):
    date: date
    usd: float
    so_far: float


class Concern(NamedTuple):
    part: str
    what: str
    stops: bool
    path: str = ""  # where to go about it
    advice: str = ""


def _part_name(part: str) -> str:
    return _PARTS.get(part, part[:1].upper() + part[1:])


async def _concerns(visit: Visit, viewer: Viewer, status: Status) -> list[Concern]:
    """The worst first."""
    found = []
    for name, part in status.parts.items():
        if name == "model" and not visit.settings.model:
            found.append(Concern("Model", "none is set up. Run “recado init” on the server", True))
        elif what := part.problem or part.warning:
            advice = _ADVICE.get(name, ("", ""))
            found.append(Concern(_part_name(name), what, bool(part.problem), *advice))
    for page in menu.declared().values():
        for one in await page.listed(visit.store, visit.settings, viewer.person.audience):
            if one.problem:
                what = f"{one.title} is not working: {one.problem}"
                found.append(Concern(page.title, what, False, f"/{page.name}", "Look at it"))
    if count := len(status.failures) + len(status.set_aside):
        what = f"{count} did not get through. Retry or dismiss each at the foot of this page"
        found.append(Concern("Messages", what, False))
    return sorted(found, key=lambda one: not one.stops)


async def _now(visit: Visit) -> dict[str, Any]:
    store, today = visit.store, ledger.today(visit.settings)
    dates = [today.replace(day=number) for number in range(1, today.day + 1)]
    amounts = [await ledger.spent(store, Period.DAY, day) for day in dates]
    rows = await ledger.details(store, Period.MONTH, today)
    viewer, status = await Viewer.of(visit), await Status.read(store, visit.settings)
    return {
        "viewer": viewer,
        "status": status,
        "concerns": await _concerns(visit, viewer, status),
        "part_name": _part_name,
        "models": await model_health.states(store, visit.settings),
        "errors": (await model_health.FAILURES.read(store))[:_ERRORS],
        "days": list(map(DaySpending, dates, amounts, itertools.accumulate(amounts))),
        "last_day": Period.MONTH.next_start(today) - timedelta(days=1),
        "spent_by": {
            view: ledger.summed(rows, attrgetter(view)) for view in ("audience", "model", "purpose")
        },
    }


async def show(visit: Visit) -> Response:
    return visit.page("overview", **await _now(visit))


async def live(visit: Visit) -> Response:
    return visit.fragment("overview_live", **await _now(visit))


async def settle_failure(visit: Visit) -> Response:
    viewer, batch = await Viewer.of(visit), visit.store.batch()
    retry = visit.choice("action", "retry", "dismiss") == "retry"
    found = await outbox.drop_failures(batch, lambda one: one.message.id == visit["id"], once=True)
    if not found:
        return visit.unchanged("/", _GONE)
    if retry and not found[0].whole:
        raise HTTPException(409, "That message was too large to keep, so it cannot be sent again.")
    if retry:
        outbox.send(batch, found[0].message)
    action = "delivery retried" if retry else "delivery dismissed"
    audit.note(batch, viewer.origin, "console", action, found[0].message.chat.address)
    await batch.commit()
    what = f"the message to {viewer.who(found[0].message) or 'a chat'}"
    return visit.redirect("/", f"Sending {what} again." if retry else f"Dismissed {what}.")


async def settle_set_aside(visit: Visit) -> Response:
    viewer, batch = await Viewer.of(visit), visit.store.batch()
    retry = visit.choice("action", "retry", "dismiss") == "retry"
    if not (found := await dead_letters.drop(batch, lambda one: one.id == visit["id"], once=True)):
        return visit.unchanged("/", _GONE)
    if retry:
        await dead_letters.post_again(batch, found[0])
    action = "turn retried" if retry else "turn dismissed"
    audit.note(batch, viewer.origin, "console", action, found[0].origin.account)
    await batch.commit()
    what = f"the request from {viewer.who(found[0].origin)}"
    return visit.redirect("/", f"Trying {what} again." if retry else f"Dismissed {what}.")
