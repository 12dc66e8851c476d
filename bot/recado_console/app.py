"""The web application."""

from fastapi import FastAPI
from fastapi.responses import JSONResponse

from recado_core import health
from recado_core.settings import Settings
from recado_core.store import Store


def create_app(settings: Settings, store: Store) -> FastAPI:
    app = FastAPI(openapi_url=None)

    @app.get("/healthz")
    async def healthz() -> JSONResponse:
        found = await health.check(store, settings)
        body = {"ok": not found.problems, "problems": found.problems, "warnings": found.warnings}
        return JSONResponse(body, 503 if found.problems else 200)

    return app
