"""Signing in and out."""

from starlette.responses import Response

from recado_console import sessions
from recado_console.visit import Visit


async def show(visit: Visit) -> Response:
    code = visit["code"] if visit.request.method == "GET" else ""  # a HEAD does not use it up
    if code and await sessions.redeem(visit.store, code):
        return await _admit(visit, "link")
    if visit.signed_in:
        return visit.redirect("/")
    if code:
        return visit.page("sign_in", 401, problem="That link has been used, or has expired.")
    return visit.page("sign_in")


async def with_token(visit: Visit) -> Response:
    if await visit.is_admin_token(visit.form.get("token", "")):
        return await _admit(visit, "token")
    return visit.page("sign_in", 401, problem="That is not the admin token.")


async def _admit(visit: Visit, how: str) -> Response:
    response, session = visit.from_sign_in(), await sessions.begin(visit.store, visit.settings, how)
    visit.set_cookie(response, visit.cookie, session, sessions.SESSION_SECONDS)
    return response


async def sign_out(visit: Visit) -> Response:
    await sessions.end_all(visit.store)
    response = visit.redirect("/sign-in")
    visit.set_cookie(response, visit.cookie, "", 0)
    return response
