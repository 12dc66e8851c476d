"""A real Radicale on loopback, and a phone's view of one calendar."""

import contextlib
import subprocess
import sys
import tempfile
import uuid
from pathlib import Path

import httpx

from tests.support.installation import free_port
from tests.support.mail_servers import wait_for_port

PASSWORD = "made-up-calendar-password"


def event(uid, title, start, end, *more, zone="Europe/Madrid"):
    """Times are as 20261023T0900, and dates as 20261023."""

    def moment(name, given):
        return f"{name};TZID={zone}:{given}00" if "T" in given else f"{name};VALUE=DATE:{given}"

    lines = [f"UID:{uid}", "DTSTAMP:20260101T000000Z", f"SUMMARY:{title}"]
    lines += [moment("DTSTART", start), moment("DTEND", end), *more]
    return "\r\n".join(["BEGIN:VEVENT", *lines, "END:VEVENT"])


def ics(*events):
    return "\r\n".join(["BEGIN:VCALENDAR", "VERSION:2.0", "PRODID:test", *events, "END:VCALENDAR"])


def card(name, *more):
    lines = ["VERSION:3.0", f"UID:{uuid.uuid4()}", f"FN:{name}", *more]
    return "\r\n".join(["BEGIN:VCARD", *lines, "END:VCARD"])


class Radicale:
    def __init__(self, root):
        self.root, self.port = root, free_port()
        self.url = f"http://127.0.0.1:{self.port}/"

    def calendar(self):
        with (self.root / "users").open("a") as users:
            users.write(f"{(user := uuid.uuid4().hex[:8])}:{PASSWORD}\n")
        return Calendar(self, user)


@contextlib.contextmanager
def radicale():
    with tempfile.TemporaryDirectory(prefix="radicale-") as folder:
        server = Radicale(root := Path(folder))
        (root / "users").write_text("first:made-up\n")
        (root / "config").write_text(
            f"[server]\nhosts = 127.0.0.1:{server.port}\n[logging]\nlevel = error\n"
            f"[auth]\ntype = htpasswd\nhtpasswd_filename = {root}/users\n"
            "htpasswd_encryption = plain\ndelay = 0\n"
            f"[storage]\nfilesystem_folder = {root}/data\n"
        )
        with subprocess.Popen([sys.executable, "-m", "radicale", "-C", root / "config"]) as process:
            try:
                wait_for_port(server.port, process)
                yield server
            finally:
                process.terminate()


class Calendar:
    def __init__(self, server, user, name="home"):
        self.server, self.user = server, user
        self.url = f"{server.url}{user}/{name}/"
        self.ask("MKCALENDAR")

    def beside(self, name):
        """Another calendar of the same person's."""
        other = Calendar(self.server, self.user, name)
        named = f"<set><prop><displayname>{name}</displayname></prop></set>"
        other.ask("PROPPATCH", content=f'<propertyupdate xmlns="DAV:">{named}</propertyupdate>')
        return other

    def ask(self, method, name="", content=None):
        options = {"auth": (self.user, PASSWORD), "trust_env": False, "verify": False}
        answer = httpx.request(method, self.url + name, content=content, timeout=600, **options)
        return answer.raise_for_status().text

    def has(self, uid, *fields, exceptions=(), **options):
        self.ask("PUT", f"{uid}.ics", ics(event(uid, *fields, **options), *exceptions))

    def knows(self, *cards):
        """Put contacts in a new address book of the same person's."""
        self.ask("PUT", f"../{uuid.uuid4().hex}/", "\r\n".join(cards))

    @property
    def text(self):
        return self.ask("GET").replace("\r\n ", "")
