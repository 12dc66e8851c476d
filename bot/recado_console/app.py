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
        problems = (await health.check(store, settings)).problems
        return JSONResponse({"ok": not problems, "problems": problems}, 503 if problems else 200)

    return app
