"""The stylesheet, the script and the icon."""

import hashlib
from importlib import resources

from starlette.exceptions import HTTPException
from starlette.responses import Response

from recado_console.visit import Visit

_TYPES = {"css": "text/css", "js": "text/javascript", "svg": "image/svg+xml"}


async def serve(visit: Visit) -> Response:
    name = visit.request.scope["path"].rpartition("/")[2].strip()  # one that a route spells out
    content = resources.files("recado_console").joinpath("static", name).read_bytes()
    headers = {"ETag": f'"{hashlib.sha256(content).hexdigest()[:16]}"', "Cache-Control": "no-cache"}
    if visit.request.headers.get("if-none-match") == headers["ETag"]:
        return Response(None, 304, headers)
    return Response(content, 200, headers, _TYPES[name.rpartition(".")[2]])


async def not_found(visit: Visit) -> Response:
    raise HTTPException(404, "There is no such page.")
