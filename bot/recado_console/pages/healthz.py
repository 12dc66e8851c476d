"""/healthz"""

from starlette.responses import JSONResponse, Response

from recado_console.visit import Visit
from recado_core.oversight import health


async def check(visit: Visit) -> Response:
    found = await health.check(visit.store, visit.settings)
    body = {"ok": not found.problems, "problems": found.problems, "warnings": found.warnings}
    return JSONResponse(body, 503 if found.problems else 200)
