"""Schedules: their page, and the JSON API."""

from collections import Counter
from datetime import UTC, datetime
from typing import Any

from starlette.exceptions import HTTPException
from starlette.responses import JSONResponse, Response

from recado_console.viewer import Viewer
from recado_console.visit import Visit
from recado_core.identity.access import asker_of
from recado_core.process import clock
from recado_core.schedules import changes, stored, wording
from recado_core.schedules.schedule import Schedule
from recado_core.text.markdown import shorten

_PAGE = 100
_NOTICES = {"pause": "Paused", "resume": "Resumed", "run": "Started an extra run"}
_JUST_NOW_SECONDS = 60


async def show(visit: Visit) -> Response:
    every = await stored.everything(visit.store)
    found = [one for one in every if visit["kind"] in ("", one.kind)]
    skip = visit.skip(len(found), _PAGE)
    shown = found[skip : skip + _PAGE]
    return visit.page(
        "schedules",
        viewer=await Viewer.of(visit),
        schedules=shown,
        barred={one.id for one in shown if not await _may_run(visit, one)},
        kinds=Counter(one.kind for one in every),
        kind=visit["kind"],
        wording=wording,
        count=len(found),
        skip=skip,
        size=_PAGE,
    )


async def _may_run(visit: Visit, schedule: Schedule) -> bool:
    return await asker_of(visit.store, visit.settings, schedule.origin) is not None


def _ran_unseen(visit: Visit, schedule: Schedule) -> bool:
    """Say whether a schedule has just run, and the page whose button was pressed did not show that."""
    recently = clock.now() - (schedule.last_at or 0) < _JUST_NOW_SECONDS
    return recently and visit["last"] not in ("", str(schedule.last_at))


async def _change(visit: Visit, viewer: Viewer) -> Schedule:
    """Anyone's, since the owner pays for them all."""
    action, batch = visit.choice("action", *_NOTICES), visit.store.batch()
    if (schedule := await stored.get(visit.store, visit["id"])) is None:
        raise HTTPException(404, "There is no such schedule. It may have ended, or been deleted.")
    # The audit entry quotes the schedule, so it belongs to that audience: hidden, and erasable.
    by = viewer.origin.but(audience=schedule.origin.audience)
    if action != "run":
        schedule = (changes.pause if action == "pause" else changes.resume)(batch, schedule, by)
    elif not await _may_run(visit, schedule):
        who = viewer.who(schedule.origin)
        raise HTTPException(409, f"{who} has no access now, so it cannot run.")
    elif _ran_unseen(visit, schedule):
        raise HTTPException(409, "It ran a moment ago, so it was not run again.")
    elif not await changes.run_now(batch, schedule, by):
        raise HTTPException(409, "Its last run has not ended.")
    await batch.commit()
    return schedule


async def change(visit: Visit) -> Response:
    viewer, here = await Viewer.of(visit), {"skip": visit["skip"], "kind": visit["kind"]}
    if (now := await stored.get(visit.store, visit["id"])) and (already := _already(visit, now)):
        stale = f"Already {already}, so nothing was done: {_name(viewer, now)}."
        return visit.unchanged("/schedules", stale, **here)
    try:
        schedule = await _change(visit, viewer)
    except HTTPException as refusal:
        if refusal.status_code not in (404, 409):
            raise
        return visit.unchanged("/schedules", refusal.detail, **here)
    notice = f"{_NOTICES[visit['action']]}: {_name(viewer, schedule)}."
    if visit["action"] == "run" and not (schedule.repeats or schedule.paused):
        notice += " It will still run at its time."
    return visit.redirect("/schedules", notice, **here)


def _already(visit: Visit, schedule: Schedule) -> str | None:
    """Give the state that a button asks for, if the schedule has come to it meanwhile."""
    if visit["action"] == "pause" and schedule.paused:
        return "paused"
    return "running" if visit["action"] == "resume" and not schedule.paused else None


def _name(viewer: Viewer, schedule: Schedule) -> str:
    if viewer.sees(schedule.origin):
        return f"“{shorten(wording.title(schedule, 'en'), 100)}”"
    return f"a {schedule.kind} of {viewer.who(schedule.origin)}"


def _as_json(viewer: Viewer, schedule: Schedule) -> dict[str, Any]:
    def moment(at: float | None) -> str | None:
        return datetime.fromtimestamp(at, UTC).isoformat(timespec="seconds") if at else None

    return {
        "id": schedule.id,
        "kind": schedule.kind,
        "account": schedule.origin.account,
        "text": wording.title(schedule, "en") if viewer.sees(schedule.origin) else None,
        "cron": schedule.cron,
        "repeats": wording.how_often(schedule, "en") if schedule.repeats else None,
        "timezone": schedule.zone,
        "paused": schedule.paused is not None,
        "paused_because": schedule.paused,
        "next_run": None if schedule.paused or schedule.woken else moment(schedule.next_at),
        "last_run": moment(schedule.last_at),
    }


async def api_list(visit: Visit) -> Response:
    viewer, found = await Viewer.of(visit), await stored.everything(visit.store)
    return JSONResponse({"schedules": [_as_json(viewer, schedule) for schedule in found]})


async def api_change(visit: Visit) -> Response:
    viewer = await Viewer.of(visit)
    schedule = await _change(visit, viewer)
    return JSONResponse(_as_json(viewer, schedule), 202 if visit["action"] == "run" else 200)
