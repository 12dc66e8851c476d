"""Taking back the last change, as /undo does."""

from starlette.exceptions import HTTPException
from starlette.responses import Response

from recado_console.viewer import Viewer
from recado_console.visit import Visit
from recado_core.identity.file_owners import workspace_lease
from recado_core.storage.lease import LeaseTaken
from recado_tools.workspace import undoing


async def show(visit: Visit) -> Response:
    viewer = await Viewer.of(visit)
    audience, found = viewer.chosen(visit), None
    if viewer.may_change(audience) and viewer.person.revision:  # or they have never written
        found = await undoing.latest(visit.resources, viewer.origin_in(audience), viewer.asker)
    return visit.page("undo", viewer=viewer, audience=audience, found=found)


async def carry_out(visit: Visit) -> Response:
    viewer = await Viewer.of(visit)
    origin = viewer.origin_in(viewer.chosen(visit))
    try:
        async with visit.resources.leases.hold(workspace_lease(origin.audience)) as lease:
            found = await undoing.latest(visit.resources, origin, viewer.asker)
            if found is None or found.fingerprint != visit["fingerprint"]:
                stale = "That has changed, or is already undone. Nothing was undone now."
                return visit.unchanged("/undo", stale, of=visit["of"])
            await found.carry_out(batch := lease.batch())
            await batch.commit()
    except LeaseTaken:
        raise HTTPException(409, "The workspace is being changed. Try again soon.") from None
    except OSError as error:
        raise HTTPException(500, f"Could not undo all of it: {error.strerror}.") from None
    return visit.redirect("/undo", f"Undone. {'; '.join(found.lines(warn=False))}", of=visit["of"])
