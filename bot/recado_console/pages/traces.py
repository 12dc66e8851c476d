"""The list of turns, and one turn's timeline."""

from starlette.exceptions import HTTPException
from starlette.responses import Response

from recado_console.viewer import Viewer
from recado_console.visit import Visit
from recado_core.identity.ids import AudienceId, TurnId
from recado_core.oversight import traces

_PAGE = 50


async def listing(visit: Visit) -> Response:
    count = await traces.count(visit.store)
    skip = visit.skip(count, _PAGE)
    return visit.page(
        "traces",
        viewer=await Viewer.of(visit),
        traces=await traces.newest(visit.store, skip, _PAGE),
        count=count,
        skip=skip,
        size=_PAGE,
    )


async def timeline(visit: Visit) -> Response:
    trace = await traces.get(visit.store, AudienceId(visit["audience"]), TurnId(visit["turn"]))
    if trace is None:
        raise HTTPException(404, "There is no such trace. It may have been pruned.")
    agents = [
        found
        for step in trace.steps
        if step.turn and (found := await traces.get(visit.store, trace.origin.audience, step.turn))
    ]
    return visit.page(
        "trace", viewer=await Viewer.of(visit), trace=trace, agents={one.id: one for one in agents}
    )
