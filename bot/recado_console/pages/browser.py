"""A live view of the agent's browser. It only looks."""

from typing import Any

from starlette.exceptions import HTTPException
from starlette.responses import Response

from recado_console.viewer import HIDDEN, Viewer
from recado_console.visit import Visit
from recado_core.identity.ids import ConversationId, audience_of
from recado_tools.browser import remote


async def _open(visit: Visit) -> dict[str, Any]:
    found = sorted(await remote.open_pages(visit.store), key=lambda page: page.conversation)
    return {"viewer": await Viewer.of(visit), "pages": found}


async def show(visit: Visit) -> Response:
    return visit.page("browser", **await _open(visit))


async def pages(visit: Visit) -> Response:
    return visit.fragment("browser_pages", **await _open(visit))


async def picture(visit: Visit) -> Response:
    conversation = ConversationId(visit["conversation"])
    if not (await Viewer.of(visit)).sees_all_of(audience_of(conversation)):
        raise HTTPException(403, HIDDEN)
    if (jpeg := await remote.picture(visit.store, conversation)) is None:
        return Response(None, 204)
    return Response(jpeg, media_type="image/jpeg")
