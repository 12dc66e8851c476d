"""Loopback CalDAV and CardDAV servers, with the habits that each product is reported to have."""

import base64
import hashlib
import re
import uuid
from urllib.parse import urlencode
from xml.sax.saxutils import escape

from aiohttp import web

from tests.standins.server import LoopbackServer
from tests.support.calendar_server import PASSWORD, event, ics

_SPACES = (
    'xmlns:d="DAV:" xmlns:c="urn:ietf:params:xml:ns:caldav" '
    'xmlns:a="urn:ietf:params:xml:ns:carddav" xmlns:s="http://calendarserver.org/ns/"'
)
_WRITABLE = (
    "<d:current-user-privilege-set><d:privilege><d:write/></d:privilege>"
    "</d:current-user-privilege-set>"
)


def _etag(text):
    return f'"{hashlib.sha256(text.encode()).hexdigest()[:12]}"'


def _links(name, *hrefs):
    return f"<{name}>{''.join(f'<d:href>{escape(href)}</d:href>' for href in hrefs)}</{name}>"


def _multistatus(rows):
    body = "".join(
        f"<d:response><d:href>{path}</d:href><d:propstat><d:prop>{properties}</d:prop>"
        "<d:status>HTTP/1.1 200 OK</d:status></d:propstat></d:response>"
        for path, properties in rows
    )
    whole = f"<d:multistatus {_SPACES}>{body}</d:multistatus>"
    return web.Response(status=207, text=whole, content_type="application/xml")


class DavServer(LoopbackServer):
    """One person's account on a server that schedules (RFC 6638).

    Someone else's calendar is listed first. A test sees it as it does a calendar on Radicale.
    """

    root = ""
    well_known = True
    delivery = "1.1"  # what it notes of each message that it was to send. With None, nothing

    def __init__(self, address="ada@home.test", password=PASSWORD):
        super().__init__()
        self.server, self.user, self.address, self.password = self, "ada", address, password
        self.principal, self.home = f"{self.root}/7731/principal/", f"{self.root}/7731/calendars/"
        self.book = f"{self.root}/7731/books/card/"
        self.calendars = {"office": "Office team", "spare": "Spare", "home": "Home"}
        self.subscribed, self.objects = {}, {}
        self.told = []  # the address of each person to whom it sent a message
        self.trouble = {}  # by method: what answers in its place, given the request
        self.behind_a_proxy = False
        self.app.router.add_route("*", "/{path:.*}", self._answer)

    def has(self, uid, *fields, exceptions=(), **options):
        self.objects[f"{self.home}home/{uid}.ics"] = ics(
            event(uid, *fields, **options), *exceptions
        )

    async def also_on_tls(self, context):
        """Listen on a second port, as a proxy before it would. Gives that address."""
        await web.TCPSite(self._runner, "127.0.0.1", 0, ssl_context=context).start()
        return f"https://127.0.0.1:{self._runner.addresses[1][1]}"

    def knows(self, *cards):
        self.objects |= {f"{self.book}{uuid.uuid4().hex}.vcf": card for card in cards}

    @property
    def text(self):
        return "\n".join(self._inside(f"{self.home}home/").values())

    def _inside(self, folder):
        return {path: text for path, text in self.objects.items() if path.startswith(folder)}

    def challenge(self, request):
        """Give the challenge for a request that is not signed in, and otherwise None."""
        kind, _, proof = request.headers.get("Authorization", "").partition(" ")
        logins = [f"{name}:{self.password}" for name in (self.user, self.address)]
        is_known = kind == "Basic" and base64.b64decode(proof).decode() in logins
        return None if is_known else 'Basic realm="dav"'

    def stored_form(self, text):
        return text

    async def _answer(self, request):
        path, method = request.path, request.method
        if self.well_known and path in ("/.well-known/caldav", "/.well-known/carddav"):
            host = f"http://{request.host}" if self.behind_a_proxy else ""
            return web.Response(status=301, headers={"Location": f"{host}{self.root}/"})
        if not f"{path}/".startswith(f"{self.root}/"):
            return web.Response(status=200 if method == "GET" else 405, text="<html>Sign in</html>")
        if challenge := self.challenge(request):
            return web.Response(status=401, headers={"WWW-Authenticate": challenge})
        if method in self.trouble and (answer := await self.trouble[method](request)) is not None:
            return answer
        if method == "OPTIONS":
            return web.Response(headers={"DAV": "1, 3, calendar-access, calendar-auto-schedule"})
        if method == "PROPFIND":
            members = self._members(path) if request.headers["Depth"] == "1" else []
            return _multistatus((one, self._about(one)) for one in [path, *members])
        if method == "REPORT":
            data = "a:address-data" if path == self.book else "c:calendar-data"
            rows = [
                (one, f"<d:getetag>{_etag(text)}</d:getetag><{data}>{escape(text)}</{data}>")
                for one, text in self._inside(path).items()
            ]
            return _multistatus([(path, ""), *rows])  # iCloud lists the collection too
        return await self._object(request, self.objects.get(path))

    def _members(self, path):
        if path == self.home:
            return [f"{path}{name}/" for name in (*self.calendars, *self.subscribed, "inbox")]
        return [self.book] if f"{path}card/" == self.book else []

    def _about(self, path):
        name, kind = path.removeprefix(self.home).strip("/"), ""
        about = _links("d:current-user-principal", self.principal)
        if path == self.principal:
            about += _links("c:calendar-home-set", self.home)
            about += _links("a:addressbook-home-set", self.book.removesuffix("card/"))
            about += _links("c:calendar-user-address-set", self.principal, f"mailto:{self.address}")
            about += _links("c:schedule-inbox-URL", f"{self.home}inbox/")
        elif path == self.book:
            kind = "<a:addressbook/>"
            about += f"<s:getctag>{_etag(repr(self._inside(path)))}</s:getctag>"
        elif name == "inbox":
            kind = "<c:schedule-inbox/>"
            about += _links("c:schedule-default-calendar-URL", f"{self.home}home/")
        elif name in self.subscribed:
            kind = "<s:subscribed/>"
            about += f"<d:displayname>{name}</d:displayname>"
            about += _links("s:source", self.subscribed[name])
        elif name in self.calendars or name == "events":
            kind = "<c:calendar/>"
            about += f"<d:displayname>{self.calendars.get(name, self.address)}</d:displayname>"
            about += _links("d:owner", "/9904/" if name == "office" else self.principal) + _WRITABLE
        return f"<d:resourcetype><d:collection/>{kind}</d:resourcetype>{about}"

    async def _object(self, request, present):
        path, wanted = request.path, request.headers.get("If-Match")
        if present is None and request.method != "PUT":
            return web.Response(status=404)
        is_stale = wanted and wanted != (present and _etag(present))
        if is_stale or (present and "If-None-Match" in request.headers):
            return web.Response(status=412)
        if request.method == "GET":
            headers = {"ETag": _etag(present)}
            return web.Response(text=present, content_type="text/calendar", headers=headers)
        if request.method == "DELETE":
            self._schedule(self.objects.pop(path))
            return web.Response(status=204)
        text = re.sub(r"\r?\n[ \t]", "", await request.text())
        uids = set(re.findall(r"(?m)^UID:\S+", text))
        others = (other for one, other in self.objects.items() if one != path)
        if "\nMETHOD:" in text or len(uids) != 1:
            return web.Response(status=415)
        if any(uids & set(re.findall(r"(?m)^UID:\S+", other)) for other in others):
            return web.Response(status=400)
        self.objects[path] = self.stored_form(self._schedule(text))
        return web.Response(status=204 if present else 201)

    def _schedule(self, text):
        """Write to the guests of the person's own event, or to the organiser of someone else's."""
        role = "ATTENDEE" if re.search(f"(?m)^ORGANIZER.*{self.address}", text) else "ORGANIZER"

        def noted(line):
            if self.address in line[0] or "SCHEDULE-AGENT=CLIENT" in line[0]:
                return line[0]
            if not (self.delivery or "").startswith("5"):
                self.told += re.findall(r"[\w.]+@[\w.]+", line[0])[-1:]
            status = f";SCHEDULE-STATUS={self.delivery}" if self.delivery else ""
            return role + status + re.sub(r";SCHEDULE-STATUS=[\d.]+", "", line[1])

        return re.sub(rf"(?m)^{role}(.*)", noted, text)


class ICloud(DavServer):
    """It names the person by their principal's path, with the address in a parameter."""

    def stored_form(self, text):
        own = rf"(?m)^(ORGANIZER|ATTENDEE)(.*):mailto:{self.address}"
        return re.sub(own, rf"\1\2;EMAIL={self.address}:{self.principal}", text)

    def has(self, uid, *fields, **options):
        super().has(uid, *fields, **options)
        self.objects = {path: self.stored_form(text) for path, text in self.objects.items()}


class Nextcloud(DavServer):
    root = "/remote.php/dav"


class Baikal(DavServer):
    """As it is installed: it takes only Digest, nothing leads to its root, and it sends no mail."""

    root = "/dav.php"
    well_known = False
    delivery = "5.2"

    def challenge(self, request):
        def md5(*parts):
            return hashlib.md5(":".join(parts).encode(), usedforsecurity=False).hexdigest()

        given = request.headers.get("Authorization", "")
        said = {k: a or b for k, a, b in re.findall(r'(\w+)=(?:"([^"]*)"|([^,\s]*))', given)}
        if given.startswith("Digest ") and said["uri"] == request.raw_path:
            secret, asked = md5(self.user, "dav", self.password), md5(request.method, said["uri"])
            if said["response"] == md5(secret, "n1", said["nc"], said["cnonce"], "auth", asked):
                return None
        return 'Digest realm="dav",qop="auth",nonce="n1",opaque="o1"'


class Google(DavServer):
    """Its calendars and its sign-in. It reports nothing of the invitations that it sends."""

    root = "/dav"
    delivery = None
    CLIENT = {"client_id": "made-up-client", "client_secret": "made-up-client-secret"}  # noqa: RUF012

    def __init__(self, *account):
        super().__init__(*account)
        self.takes_password = True
        self.refresh_token = "made-up-refresh-token"
        self._asked = {}

    def provider(self):
        """Give its addresses, as lines for the `gmail` table of a providers' file."""
        return f"""
            calendar = "{self.url}{self.home}home/"
            contacts = "{self.url}{self.book}"
            [gmail.google]
            authorize = "{self.url}/auth"
            token = "{self.url}/token"
            calendar = "{self.url}{self.principal}"
            feeds = ["{self.url}/ical/"]
            new_event = "https://calendar.google.com/calendar/render"
        """

    def challenge(self, request):
        if request.headers.get("Authorization") == "Bearer made-up-access-token":
            return None
        return super().challenge(request) if self.takes_password else "Bearer"

    async def _answer(self, request):
        if request.path.startswith("/ical/"):
            events = re.findall(r"(?s)BEGIN:VEVENT.*?END:VEVENT", self.text)
            return web.Response(text=ics(f"X-WR-CALNAME:{self.address}", *events))
        if request.path == "/auth":  # the person agrees
            self._asked = asked = dict(request.query)
            back = urlencode({"state": asked["state"], "code": "made-up-code"})
            return web.Response(status=302, headers={"Location": f"{asked['redirect_uri']}?{back}"})
        if request.path == "/token":
            answer = self._token(await request.post())
            return web.json_response(answer, status=400 if "error" in answer else 200)
        return await super()._answer(request)

    def _token(self, form):
        if any(form.get(name) != value for name, value in self.CLIENT.items()):
            return {"error": "invalid_client"}
        answer = {"access_token": "made-up-access-token", "expires_in": 1}
        if form["grant_type"] == "refresh_token":
            is_valid = form["refresh_token"] == self.refresh_token
            return answer if is_valid else {"error": "invalid_grant"}
        asked, self._asked = self._asked, {}  # a code works once
        proof = base64.urlsafe_b64encode(hashlib.sha256(form["code_verifier"].encode()).digest())
        if asked.get("code_challenge") != proof.decode().rstrip("="):
            return {"error": "invalid_grant"}
        is_offline = asked.get("access_type") == "offline"
        return answer | ({"refresh_token": self.refresh_token} if is_offline else {})
