"""One request, and the ways to answer it."""

import hashlib
import secrets
from functools import cached_property
from typing import Any
from urllib.parse import parse_qsl, quote, unquote, urlencode

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import HTMLResponse, RedirectResponse, Response

from recado_console import sessions
from recado_core.process.resources import Resources
from recado_core.storage.records import storable
from recado_core.text.markdown import shorten, visible

_LARGEST_FORM = 2**20
_MOST_FIELDS = 5000
_NOTICE = "recado_notice"  # its tone, a space, and its words
_WANTED = "recado_wanted"  # the page that someone asked for before they signed in
_LONGEST_NOTICE = 300  # a cookie has room for these in any script


def _fields(encoded: bytes, errors: str) -> dict[str, str]:
    text = encoded.decode(errors=errors)
    try:
        return dict(parse_qsl(text, True, errors=errors, max_num_fields=_MOST_FIELDS))
    except ValueError:
        raise HTTPException(413, "That request has too many fields.") from None


class Visit:
    def __init__(self, resources: Resources, request: Request) -> None:
        self.resources = resources
        self.settings = resources.settings
        self.store = resources.store
        self.request = request
        self.signed_in = False
        self.path: str = request.scope.get("console_path", "")  # with no prefix
        self.waiting = 0  # approvals
        self.zone = self.settings.timezone  # in which times are shown
        self.form: dict[str, str] = {}
        # Browsers share cookies between ports, and two installations may run side by side.
        self.cookie = f"recado_session_{self.settings.console_port}"
        self.session = request.cookies.get(self.cookie, "")

    def __getitem__(self, name: str) -> str:
        """A value from the path, the form or the query; "" if there is none."""
        sources = (self.request.path_params, self.form, self.query)
        return storable(str(next((one[name] for one in sources if name in one), "")))

    @cached_property
    def query(self) -> dict[str, str]:
        """Give the query as it came: a file's name need not be UTF-8."""
        return _fields(self.request.scope["query_string"], "surrogateescape")

    @cached_property
    def page_id(self) -> str:
        """Give an id that tells a form that is sent twice from the same form on a page that was
        loaded anew.
        """
        return (self.is_scripted and self["page"]) or secrets.token_hex(8)

    def number(self, name: str) -> int:
        if not (given := self[name] or "0").isdecimal() or len(given) > 12:
            raise HTTPException(400, f"“{name}” must be a whole number.")
        return int(given)

    def skip(self, count: int, size: int) -> int:
        """Give where the wanted page of a list starts, or its last page if the list has shrunk."""
        wanted = self.number("skip")
        return wanted if wanted < count else max(count - 1, 0) // size * size

    def choice(self, name: str, *choices: str) -> str:
        if self[name] not in choices:
            raise HTTPException(400, f"“{name}” must be one of: {', '.join(choices)}.")
        return self[name]

    @property
    def is_scripted(self) -> bool:
        """Say whether the request was made by the page's script, which shows a refusal in place."""
        return "x-console-script" in self.request.headers

    async def read_form(self) -> None:
        body = bytearray()
        async for chunk in self.request.stream():
            body += chunk
            if len(body) > _LARGEST_FORM:
                raise HTTPException(413, "That form is over the limit of 1 MB.")
        self.form = {k: v.replace("\r\n", "\n") for k, v in _fields(bytes(body), "replace").items()}

    async def is_admin_token(self, given: str) -> bool:
        address = self.request.client.host if self.request.client else ""
        return await sessions.is_admin_token(self.store, self.settings, given.strip(), address)

    def url(self, path: str, /, **query: object) -> str:
        given = urlencode({k: v for k, v in query.items() if v}, errors="surrogateescape")
        return f"{self.settings.console_prefix}{quote(path)}{'?' if given else ''}{given}"

    def render(self, template: str, /, **values: Any) -> str:
        from recado_console import templating

        on_every_page = {
            "url": self.url,
            "settings": self.settings,
            "signed_in": self.signed_in,
            "csrf": sessions.form_token(self.session),
            "page_id": self.page_id,
            "waiting": self.waiting,
            "zone": self.zone,
        }
        return storable(templating.render(template, on_every_page | values))

    def page(self, template: str, status: int = 200, /, **values: Any) -> Response:
        notice = unquote(self.request.cookies.get(_NOTICE, "")) if self.signed_in else ""
        tone, _, words = notice.partition(" ")
        values = {"notice": words, "tone": tone, "problem": "", **values}
        response = HTMLResponse(self.render(template, **values), status)
        if notice:
            self.set_cookie(response, _NOTICE, "", 0)
        return response

    def fragment(self, template: str, /, **values: Any) -> Response:
        """A part that its page asks for again and again. It is sent only when it has changed."""
        shown = self.render(template, **values)
        version = hashlib.sha256(shown.encode()).hexdigest()[:16]
        if version == self["seen"]:
            return Response(None, 204)
        return HTMLResponse(shown, headers={"X-Version": version})

    def redirect(self, path: str, notice: str = "", /, **query: object) -> Response:
        """Send the browser to a page. `notice` is shown once, at the top of that page."""
        response = RedirectResponse(self.url(path, **query), 303)
        return self._with_notice(response, "good", notice) if notice else response

    def unchanged(self, path: str, notice: str, /, **query: object) -> Response:
        """Redirect, with a notice that what was asked for was not done."""
        return self._with_notice(self.redirect(path, **query), "warn", notice)

    def _with_notice(self, response: Response, tone: str, notice: str) -> Response:
        words = shorten(visible(storable(notice)), _LONGEST_NOTICE)
        self.set_cookie(response, _NOTICE, quote(f"{tone} {words}", safe=""), 60)
        return response

    def to_sign_in(self) -> Response:
        response = self.redirect("/sign-in")
        if "text/html" in self.request.headers.get("accept", ""):  # not an icon or a picture
            wanted = urlencode({"path": self.path, "query": self.request.scope["query_string"]})
            self.set_cookie(response, _WANTED, quote(wanted, safe=""), sessions.LINK_SECONDS)
        return response

    def from_sign_in(self) -> Response:
        """Back to the page that was asked for. It can only be one of ours."""
        wanted = _fields(unquote(self.request.cookies.get(_WANTED, "")).encode(), "replace")
        query = _fields(wanted.get("query", "").encode(), "surrogateescape")
        response = self.redirect("/" + wanted.get("path", "").lstrip("/"), **query)
        if wanted:
            self.set_cookie(response, _WANTED, "", 0)
        return response

    def set_cookie(self, response: Response, name: str, value: str, seconds: int) -> None:
        response.set_cookie(
            name,
            value,
            max_age=seconds,
            path=self.settings.console_prefix or "/",
            secure=self.settings.console_address.startswith("https:"),
            httponly=True,
            samesite="lax",
        )
