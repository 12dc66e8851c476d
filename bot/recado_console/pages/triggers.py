"""The secret URLs that wake a task."""

from starlette.exceptions import HTTPException
from starlette.responses import JSONResponse, Response

from recado_console.visit import Visit
from recado_core.schedules.schedule import Schedule
from recado_core.storage.store import Conflict
from recado_features.schedules import triggers


async def call(visit: Visit) -> Response:
    """Wake a trigger.

    By GET too, with the query as its payload: many doorbells can do nothing else.
    """
    trigger = await _found(visit)
    if visit.request.method == "HEAD":
        return Response()
    payload = await _payload(visit)
    while True:  # each refused batch means that another call got in, and those are limited
        batch = visit.store.batch()
        try:
            await triggers.wake(batch, visit.settings, trigger, payload)
            await batch.commit()
        except triggers.TooOften as error:
            wait = {"Retry-After": str(error.seconds)}
            raise HTTPException(429, "It has been called too often.", wait) from None
        except Conflict:
            trigger = await _found(visit)
        else:
            return JSONResponse({"accepted": True}, 202)


async def _found(visit: Visit) -> Schedule:
    if (trigger := await triggers.at_address(visit.store, visit["id"], visit["secret"])) is None:
        raise HTTPException(404, "There is no such trigger.")
    if not await triggers.is_on(visit.store, visit.settings, trigger):
        raise HTTPException(409, "It is paused.")
    return trigger


async def _payload(visit: Visit) -> str:
    query, body = visit.request.scope["query_string"], bytearray()
    too_large = HTTPException(413, f"The limit is {triggers.LARGEST_PAYLOAD // 1024} KB.")
    async for chunk in visit.request.stream():  # it yields once even for no body
        body += chunk
        if len(query) + len(body) > triggers.LARGEST_PAYLOAD:
            raise too_large
    return b"\n".join(filter(None, (query, body))).decode(errors="replace").strip()
