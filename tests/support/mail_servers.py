"""A real Dovecot and a real SMTP server on loopback, and a mail program's view of a mailbox."""

import asyncio
import base64
import contextlib
import email
import email.policy
import grp
import imaplib
import os
import pwd
import shutil
import socket
import ssl
import subprocess
import tempfile
import time
import uuid
from datetime import UTC, datetime
from email.message import EmailMessage
from email.utils import format_datetime, make_msgid
from pathlib import Path

from aiosmtpd.smtp import SMTP, AuthResult

from tests.support.installation import free_port
from tests.support.waiting import PATIENCE

PASSWORD = "made-up-päss 4-mail"  # of every mailbox
TOKEN = "made-up-access-token"  # which opens them too, by XOAUTH2
DOVECOT = shutil.which("dovecot", path=f"{os.environ['PATH']}:/usr/sbin") or "dovecot"
_CONFIG = """
base_dir = {root}/run
state_dir = {root}/state
log_path = {root}/log
protocols = imap
listen = 127.0.0.1
ssl_cert = <{root}/cert.pem
ssl_key = <{root}/key.pem
auth_mechanisms = plain xoauth2
auth_failure_delay = 0
default_login_user = {login}
default_internal_user = {user}
default_internal_group = {group}
first_valid_uid = 1
mail_fsync = never
mail_max_userip_connections = 100
mail_location = maildir:~/Maildir
passdb {{
  driver = static
  args = password={token}
  mechanisms = xoauth2
}}
passdb {{
  driver = passwd-file
  args = username_format=%d {root}/passwords
  mechanisms = plain
}}
userdb {{
  driver = static
  args = uid={user} gid={group} home={root}/mail/%u allow_all_users=yes
}}
namespace inbox {{
  inbox = yes
  mailbox "Envoyés récemment" {{
    special_use = \\Sent
    auto = create
  }}
  mailbox Borradores {{
    special_use = \\Drafts
    auto = create
  }}
  mailbox Papelera {{
    special_use = \\Trash
    auto = create
  }}
}}
service anvil {{
  chroot =
  unix_listener anvil-auth-penalty {{
    mode = 0
  }}
}}
service imap-login {{
  chroot =
  inet_listener imap {{
    port = {port}
  }}
  inet_listener imaps {{
    port = {tls_port}
  }}
}}
"""
SENT = '"Envoy&AOk-s r&AOk-cemment"'  # a name that only its flag gives away


def wait_for_port(port, process):
    deadline = time.monotonic() + PATIENCE
    while True:
        with socket.socket() as probe:
            if not probe.connect_ex(("127.0.0.1", port)):
                return
        assert process.poll() is None and time.monotonic() < deadline, "the server did not start"
        time.sleep(0.05)


class Dovecot:
    def __init__(self, root):
        self.root, self.port, self.tls_port = root, free_port(), free_port()
        self.certificate = root / "cert.pem"

    def mailbox(self, name):
        return Mailbox(self, f"{name}.{uuid.uuid4().hex[:6]}@home.test")


@contextlib.contextmanager
def dovecot():
    """Not under pytest's own folder, which its unprivileged processes could not enter."""
    with tempfile.TemporaryDirectory(prefix="dovecot-", ignore_cleanup_errors=True) as folder:
        server = Dovecot(root := Path(folder))
        user = pwd.getpwuid(os.getuid()) if os.getuid() else pwd.getpwnam("nobody")
        root.chmod(0o755)
        (root / "mail").mkdir()
        shutil.chown(root / "mail", user.pw_name)
        (root / "passwords").write_text(f"home.test:{{PLAIN}}{PASSWORD}\n")
        make = "openssl req -x509 -newkey rsa:2048 -nodes -keyout key.pem -out cert.pem -days 2"
        names = ["-subj", "/CN=mail", "-addext", "subjectAltName=IP:127.0.0.1"]
        subprocess.run([*make.split(), *names], cwd=root, check=True, capture_output=True)
        config = _CONFIG.format(
            root=root,
            user=user.pw_name,
            login=user.pw_name if os.getuid() else "dovenull",
            group=grp.getgrgid(user.pw_gid).gr_name,
            port=server.port,
            tls_port=server.tls_port,
            token=TOKEN,
        )
        (root / "dovecot.conf").write_text(config)
        with subprocess.Popen([DOVECOT, "-F", "-c", root / "dovecot.conf"]) as process:
            try:
                wait_for_port(server.port, process)
                yield server
            finally:
                process.terminate()


def letter(subject, body="", sender="Nuria Vidal <nuria@school.test>", at=None, **headers):
    message = EmailMessage()
    message["From"], message["Subject"] = sender, subject
    message["Date"] = format_datetime(datetime.fromtimestamp(at or time.time(), UTC))
    for name, value in ({"Message_ID": make_msgid(domain="test")} | headers).items():
        message[name.replace("_", "-")] = value
    message.set_content(body)
    return message


class Mailbox:
    sent, drafts = SENT, "Borradores"

    def __init__(self, server, address):
        self.server, self.address = server, address
        self.url = f"imap://127.0.0.1:{server.port}"

    @contextlib.contextmanager
    def opened(self):
        with imaplib.IMAP4("127.0.0.1", self.server.port) as client:
            client.authenticate("PLAIN", lambda _: f"\0{self.address}\0{PASSWORD}".encode())
            yield client

    def gets(self, *messages, folder="INBOX", flags=None):
        with self.opened() as client:
            for message in messages:
                assert client.append(folder, flags, None, bytes(message))[0] == "OK"

    def holds(self, folder="INBOX"):
        """Each mail, with its flags as `flags`."""
        found = []
        with self.opened() as client:
            count = int(client.select(folder, readonly=True)[1][0])
            for number in range(1, count + 1):
                head, content = client.fetch(str(number), "(FLAGS BODY.PEEK[])")[1][0]
                found.append(email.message_from_bytes(content, policy=email.policy.default))
                found[-1].flags = {f.decode() for f in imaplib.ParseFlags(head)} - {r"\Recent"}
        return found


class Smtp:
    """It takes mail only after a sign-in, and a sign-in only after STARTTLS if it has `tls`."""

    def __init__(self):
        self.taken = []  # each with its `recipients`
        self.refuses = set()
        self.hold = None  # an event that its last answer waits for
        self.tls = None
        self.ways = []
        self.turns_away = None  # its answer to every sign-in

    async def __aenter__(self):
        def session():
            tls = {"tls_context": self.tls, "auth_require_tls": bool(self.tls)}
            return SMTP(self, hostname="smtp.test", authenticator=self._sign_in, **tls)

        self._server = await asyncio.get_running_loop().create_server(session, "127.0.0.1", 0)
        self.port = self._server.sockets[0].getsockname()[1]
        self.url = f"smtp://127.0.0.1:{self.port}"
        return self

    async def __aexit__(self, *_):
        self._server.close()

    def offer_tls(self, root):
        self.tls = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
        self.tls.load_cert_chain(root / "cert.pem", root / "key.pem")

    def _sign_in(self, server, session, envelope, way, given):
        self.ways.append(way)
        if self.turns_away:
            return AuthResult(success=False, handled=False, message=self.turns_away)
        return AuthResult(success=given.password == PASSWORD.encode(), handled=False)

    async def auth_XOAUTH2(self, server, arguments):
        self.ways.append("XOAUTH2")
        proof = base64.b64decode(arguments[1]).decode()
        return AuthResult(success=proof.endswith(f"\1auth=Bearer {TOKEN}\1\1"), handled=False)

    async def handle_RCPT(self, server, session, envelope, address, options):
        if not session.authenticated:
            return "530 5.7.0 Authentication required"
        if address in self.refuses:
            return "550 5.1.1 No such user"
        envelope.rcpt_tos.append(address)
        return "250 OK"

    async def handle_DATA(self, server, session, envelope):
        self.taken.append(email.message_from_bytes(envelope.content, policy=email.policy.default))
        self.taken[-1].recipients = envelope.rcpt_tos
        if self.hold:
            await self.hold.wait()
        return "250 OK"
