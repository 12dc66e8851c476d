"""The web application: every request passes the same checks, and then its page is loaded."""

import importlib
import ipaddress
import logging
from urllib.parse import urlsplit

import redis
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, PlainTextResponse, Response
from starlette.routing import Match, Route
from starlette.types import Receive, Scope, Send

from recado_console import sessions
from recado_console.repeats import Repeats
from recado_console.routes import ROUTES, RouteAccess, RouteEntry
from recado_console.visit import Visit
from recado_core.oversight import approvals
from recado_core.process.resources import Resources
from recado_core.storage.store import Conflict

log = logging.getLogger(__name__)

_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
        "connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
    ),
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Cache-Control": "no-store",
}
_NOWHERE = RouteEntry("GET", "", "assets.not_found")


class Console:
    def __init__(self, resources: Resources) -> None:
        self._resources = resources
        self._repeats = Repeats()
        self._routes = [(Route(e.path, self, methods=[e.method]), e) for e in ROUTES]

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        entry = self._find(scope)
        visit = Visit(self._resources, Request(scope, receive))
        try:
            response = await _answer(visit, entry, self._repeats)
        except ClientDisconnect:
            return
        except Exception as error:  # noqa: BLE001 - each becomes a page, and the unknown are logged
            response = _refusal(visit, entry, _explain(error))
        for name, value in _HEADERS.items():
            response.headers.setdefault(name, value)
        await response(scope, receive, send)

    def _find(self, scope: Scope) -> RouteEntry:
        """A proxy may pass the prefix on, or take it off."""
        prefix, path = self._resources.settings.console_prefix, scope["path"]
        under = prefix and f"{path}/".startswith(f"{prefix}/")
        for tried in [path.removeprefix(prefix) or "/", path] if under else [path]:
            for route, entry in self._routes:
                match, found = route.matches({**scope, "path": tried})
                if match is Match.FULL:
                    scope["path_params"] = found["path_params"]
                    scope["console_path"] = tried
                    return entry
        return _NOWHERE._replace(access=RouteAccess.TOKEN) if "/api/" in path else _NOWHERE


async def _answer(visit: Visit, entry: RouteEntry, repeats: Repeats) -> Response:
    if entry.access is RouteAccess.TOKEN:
        await _require_token(visit)
    elif entry.access not in (RouteAccess.PROBE, RouteAccess.SECRET):
        if not _is_our_host(visit):
            refusal = "This is not the console's host name. Set RECADO_CONSOLE_URL to use it."
            return PlainTextResponse(refusal, 421)
        visit.signed_in = await sessions.is_open(visit.store, visit.settings, visit.session)
        if entry.access is RouteAccess.SESSION and not visit.signed_in:
            if visit.request.method == "GET" and not visit.is_scripted:
                return visit.to_sign_in()
            raise HTTPException(401, "You are signed out. Load the page again to sign in.")
        if visit.signed_in and not visit.is_scripted:
            visit.waiting = await approvals.count_pending(visit.store)
        if entry.method == "POST":
            await _require_our_form(visit, entry)
    module, _, name = entry.handler.partition(".")
    page = importlib.import_module(f"recado_console.pages.{module}")
    if entry.access is RouteAccess.SESSION and entry.method == "POST":
        return await repeats.once(visit, getattr(page, name))
    response: Response = await getattr(page, name)(visit)
    return response


def _is_our_host(visit: Visit) -> bool:
    """A stranger's domain can be pointed at this machine. A bare address cannot."""
    try:
        host = urlsplit(f"//{visit.request.headers.get('host', '')}").hostname or ""
        if host not in ("localhost", urlsplit(visit.settings.console_address).hostname):
            ipaddress.ip_address(host)
    except ValueError:
        return False
    return True


async def _require_token(visit: Visit) -> None:
    scheme, _, given = visit.request.headers.get("authorization", "").partition(" ")
    if scheme.lower() != "bearer" or not await visit.is_admin_token(given):
        refusal = "Send the value of RECADO_ADMIN_TOKEN as a bearer token."
        raise HTTPException(401, refusal, {"WWW-Authenticate": "Bearer"})


async def _require_our_form(visit: Visit, entry: RouteEntry) -> None:
    headers = visit.request.headers
    ours = (headers.get("host"), urlsplit(visit.settings.console_address).netloc.lower())
    if "origin" in headers and headers["origin"].partition("://")[2] not in ours:
        raise HTTPException(
            403, "That form came from another site. Behind a proxy, set RECADO_CONSOLE_URL."
        )
    await visit.read_form()
    if entry.access is RouteAccess.SESSION and not sessions.is_form_token(
        visit.session, visit["csrf"]
    ):
        raise HTTPException(403, "That form is from an earlier session. Load its page again.")


def _explain(error: Exception) -> HTTPException:
    match error:
        case HTTPException():
            return error
        case sessions.TooManyGuesses():
            return HTTPException(
                429, "Too many wrong tokens. Wait a minute.", {"Retry-After": "60"}
            )
        case Conflict():
            return HTTPException(409, "That changed meanwhile, so nothing was done. Look again.")
        case redis.RedisError():
            log.warning("The console could not reach Redis: %s", error)
            return HTTPException(503, "Redis is not answering. Try again in a moment.")
    log.error("A page of the console failed", exc_info=error)
    return HTTPException(500, "Something went wrong. The log has the cause.")


def _refusal(visit: Visit, entry: RouteEntry, error: HTTPException) -> Response:
    if entry.access in (RouteAccess.TOKEN, RouteAccess.SECRET) or visit.is_scripted:
        return JSONResponse({"error": error.detail}, error.status_code, error.headers)
    return visit.page("error", error.status_code, problem=error.detail)
