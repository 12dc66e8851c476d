"""The secret URLs of calendars, to which phones subscribe."""

from starlette.exceptions import HTTPException
from starlette.responses import Response

from recado_console.visit import Visit
from recado_features.calendar import publishing


async def feed(visit: Visit) -> Response:
    if (found := await publishing.feed_at(visit.store, visit.settings, visit["secret"])) is None:
        raise HTTPException(404, "There is no such calendar.")
    return Response(found, media_type="text/calendar")
