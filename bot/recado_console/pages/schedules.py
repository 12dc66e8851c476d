"""Schedules: their page, and the JSON API."""

from datetime import UTC, datetime
from typing import Any

from starlette.exceptions import HTTPException
from starlette.responses import JSONResponse, Response

from recado_console.viewer import Viewer
from recado_console.visit import Visit
from recado_core.identity.access import asker_of
from recado_core.schedules import changes, stored, wording
from recado_core.schedules.schedule import Schedule

_PAGE = 100
_NOTICES = {"pause": "Paused.", "resume": "Resumed.", "run": "It is running."}


async def show(visit: Visit) -> Response:
    found, skip = await stored.everything(visit.store), visit.number("skip")
    return visit.page(
        "schedules",
        viewer=await Viewer.of(visit),
        schedules=found[skip : skip + _PAGE],
        wording=wording,
        count=len(found),
        skip=skip,
        size=_PAGE,
    )


async def _change(visit: Visit, viewer: Viewer) -> Schedule:
    """Anyone's, since the owner pays for them all."""
    action, batch = visit.choice("action", *_NOTICES), visit.store.batch()
    if (schedule := await stored.get(visit.store, visit["id"])) is None:
        raise HTTPException(404, "There is no such schedule.")
    # The audit entry quotes the schedule, so it belongs to that audience: hidden, and erasable.
    by = viewer.origin.but(audience=schedule.origin.audience)
    if action != "run":
        schedule = (changes.pause if action == "pause" else changes.resume)(batch, schedule, by)
    elif await asker_of(visit.store, visit.settings, schedule.origin) is None:
        raise HTTPException(409, "Its creator has no access there now, so it cannot run.")
    elif not await changes.run_now(batch, schedule, by):
        raise HTTPException(409, "Its last run has not ended.")
    await batch.commit()
    return schedule


async def change(visit: Visit) -> Response:
    await _change(visit, await Viewer.of(visit))
    return visit.redirect("/schedules", _NOTICES[visit["action"]], skip=visit["skip"])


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
