"""Loopback IMAP servers, with the habits that each big provider is reported to have.

Their response codes are the real ones, and their words are paraphrased. Each runs in a thread, so
that a test can look at it with a mail library that blocks, as it does at Dovecot.
"""

import base64
import email
import email.policy
import itertools
import re
import socketserver
import threading
from dataclasses import dataclass, field
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime

from tests.support.mail_servers import PASSWORD, TOKEN

_WORD = re.compile(r'"((?:[^"\\]|\\.)*)"|([^\s"()\[]*\[[^\]]*\]\S*?(?=[\s)]|$)|[()]|[^\s()]+)')
_FLAGS = ("Seen", "Answered", "Deleted", "Flagged", "Draft")
_NUMBERS = itertools.count(1000)


class Refusal(Exception):
    pass


@dataclass(eq=False)
class Held:
    """A mail on the server."""

    content: bytes
    flags: set = field(default_factory=set)
    arrived: datetime = field(default_factory=lambda: datetime.now(UTC))
    thread: int = field(default_factory=lambda: next(_NUMBERS))

    def __post_init__(self):
        self.parsed = email.message_from_bytes(self.content, policy=email.policy.default)

    def header(self, name):
        return " ".join(map(str, self.parsed.get_all(name, [])))

    @property
    def day(self):
        return (
            parsedate_to_datetime(self.header("Date")) if self.header("Date") else self.arrived
        ).date()

    @property
    def words(self):
        texts = (p.get_content() for p in self.parsed.walk() if p.get_content_maintype() == "text")
        return " ".join([*map(str, self.parsed.values()), *texts])


def _among(ranges, numbers):
    ends = (
        piece.replace("*", str(max(numbers, default=0))).split(":") for piece in ranges.split(",")
    )
    spans = [sorted(map(int, pair)) for pair in ends]
    return [n for n in numbers if any(span[0] <= n <= span[-1] for span in spans)]


class Imap:
    """One mailbox, as the standard has it. A test sees it as it does a mailbox on Dovecot."""

    greeting = "ready"
    abilities = "IMAP4rev1 AUTH=PLAIN AUTH=XOAUTH2 UIDPLUS MOVE NAMESPACE"
    sent, drafts = "Sent", "Drafts"
    layout = (("INBOX", ""), (sent, r"\Sent"), (drafts, r"\Drafts"), ("Trash", r"\Trash"))

    def __init__(self, address="ada@home.test", password=PASSWORD):
        self.address, self.password = address, password
        self.uses = dict(self.layout)
        self.folders = {name: {} for name in self.uses}  # each one's mails, by UID
        self.next_uid = dict.fromkeys(self.uses, 1)
        self.refuses = {}  # by command: the answer. SIGN-IN and * stand for several
        self.validity = 7

    def __enter__(self):
        def serve(connection, *_):
            with connection.makefile("rwb") as stream:
                _Session(self, stream).run()

        self._server = socketserver.ThreadingTCPServer(("127.0.0.1", 0), serve)
        self._server.daemon_threads, self._server.block_on_close = True, False
        self.port = self._server.server_address[1]
        self.url = f"imap://127.0.0.1:{self.port}"
        threading.Thread(target=self._server.serve_forever, args=[0.05], daemon=True).start()
        return self

    def __exit__(self, *_):
        self._server.shutdown()
        self._server.server_close()

    def gets(self, *messages, folder="INBOX", flags=None):
        for message in messages:
            self.put(Held(re.sub(rb"\r?\n", b"\r\n", bytes(message)), {flags} - {None}), folder)

    def holds(self, folder="INBOX"):
        for held in (found := list(self.folders[folder].values())):
            held.parsed.flags = held.flags
        return [held.parsed for held in found]

    def put(self, held, folder):
        if held not in self.folders[folder].values():
            self.folders[folder][self.next_uid[folder]] = held
            self.next_uid[folder] += 1

    def takes_plain(self):
        return True

    def check_charset(self, name):
        pass

    def contains(self, text, wanted):
        return wanted.casefold() in text.casefold()

    def header_test(self, name, wanted):
        return lambda held: (
            name in held.parsed and wanted.casefold() in held.header(name).casefold()
        )

    def own_test(self, key, words):
        raise Refusal(f"BAD unknown search key {key}")

    def own_item(self, held, name, folder):
        raise Refusal(f"BAD unknown item {name}")


class _Session:
    def __init__(self, box, stream):
        self.box, self.stream, self.folder = box, stream, None
        self.is_signed_in = self.may_change = False

    def say(self, line):
        self.stream.write((line if isinstance(line, bytes) else line.encode()) + b"\r\n")
        self.stream.flush()

    def run(self):
        self.say(f"* OK {self.box.greeting}")
        while words := self.read():
            tag, name, *rest = words
            name, *rest = rest if name.upper() == "UID" else [name, *rest]
            try:
                self.check_allowed(name := name.upper())
                getattr(self, name.lower(), self.unknown)(*rest)
                self.say(f"{tag} OK done")
            except Refusal as refusal:
                self.say(f"{tag} {refusal}")

    def read(self):
        words, line = [], self.stream.readline()
        while True:
            size = re.search(rb"\{(\d+)\}\r\n$", line)
            for quoted, bare in _WORD.findall(line[: size.start() if size else None].decode()):
                words.append(bare or re.sub(r"\\(.)", r"\1", quoted))
            if not size:
                return words
            self.say("+ go on")
            words.append(self.stream.read(int(size[1])).decode(errors="surrogateescape"))
            line = self.stream.readline()

    def check_allowed(self, name):
        if name in ("CAPABILITY", "LOGOUT", "LOGIN", "AUTHENTICATE"):
            return
        if not self.is_signed_in:
            raise Refusal("BAD sign in first")
        if refusal := self.box.refuses.get(name) or self.box.refuses.get("*"):
            raise Refusal(refusal)
        if name in ("STORE", "MOVE") and not self.may_change:
            raise Refusal("NO the folder is read-only")

    def unknown(self, *_):
        raise Refusal("BAD unknown command")

    def capability(self):
        self.say(f"* CAPABILITY {self.box.abilities}")

    def logout(self):
        self.say("* BYE")

    def login(self, user, password):
        if refusal := self.box.refuses.get("SIGN-IN"):
            raise Refusal(refusal)
        if user != self.box.address or password not in (self.box.password, f"Bearer {TOKEN}"):
            raise Refusal("NO [AUTHENTICATIONFAILED] wrong credentials")
        self.is_signed_in = True

    def authenticate(self, way):
        self.say("+ ")
        proof = base64.b64decode(self.stream.readline()).decode()
        if way.upper() == "XOAUTH2":
            return self.login(*re.findall("=([^\1]*)", proof))
        return self.login(*(proof.split("\0")[1:] if self.box.takes_plain() else ["", ""]))

    def list(self, *_):
        for folder, use in self.box.uses.items():
            self.say(f'* LIST ({use}) "/" "{folder}"')

    def namespace(self):
        self.say('* NAMESPACE (("" "/")) NIL NIL')

    def create(self, folder):
        self.box.uses[folder], self.box.folders[folder], self.box.next_uid[folder] = "", {}, 1

    def subscribe(self, folder):
        pass

    def examine(self, folder):
        if folder not in self.box.folders:
            raise Refusal("NO [NONEXISTENT] no such folder")
        self.folder, self.mails, self.may_change = folder, self.box.folders[folder], False
        self.say(f"* {len(self.mails)} EXISTS\r\n* OK [UIDVALIDITY {self.box.validity}] ok")

    def select(self, folder):
        self.examine(folder)
        self.may_change = True

    def status(self, folder, *_):
        numbers = f"UIDVALIDITY {self.box.validity} UIDNEXT {self.box.next_uid[folder]}"
        self.say(f'* STATUS "{folder}" ({numbers})')

    def append(self, folder, *rest):
        flags = {word for word in rest[:-1] if word.startswith("\\")}
        self.box.put(Held(rest[-1].encode(errors="surrogateescape"), flags), folder)

    def store(self, ranges, how, *flags):
        for uid in _among(ranges, [*self.mails]):
            change = set.difference_update if how[0] == "-" else set.update
            change(self.mails[uid].flags, set(flags) - {"(", ")"})

    def copy(self, ranges, folder):
        for uid in _among(ranges, [*self.mails]):
            self.box.put(self.mails[uid], folder)

    def move(self, ranges, folder):
        self.copy(ranges, folder)
        for uid in _among(ranges, [*self.mails]):
            del self.mails[uid]

    def fetch(self, ranges, *names):
        uids = [*self.mails]
        for uid in _among(ranges, uids):
            items = (
                self.item(self.mails[uid], n.upper()) for n in names if n not in ("(", ")", "UID")
            )
            self.say(b"* %d FETCH (UID %d %s)" % (uids.index(uid) + 1, uid, b" ".join(items)))

    def item(self, held, name):
        plain = {
            "INTERNALDATE": f'"{held.arrived:%d-%b-%Y %H:%M:%S} +0000"',
            "FLAGS": f"({' '.join(held.flags)})",
            "RFC822.SIZE": len(held.content),
        }
        if not (part := re.fullmatch(r"BODY\.PEEK\[(.*)\](?:<0\.(\d+)>)?", name)):
            value = plain[name] if name in plain else self.box.own_item(held, name, self.folder)
            return f"{name} {value}".encode()
        data = held.content[: int(part[2] or 0) or None]
        if wanted := re.findall(r"[\w-]+", part[1])[2:]:
            lines = re.split(rb"\r\n(?![ \t])", held.content.partition(b"\r\n\r\n")[0])
            kept = (line for line in lines if line.split(b":")[0].decode().upper() in wanted)
            data = b"\r\n".join([*kept, b"", b""])
        return f"BODY[{part[1]}]{'<0>' if part[2] else ''} {{{len(data)}}}\r\n".encode() + data

    def search(self, *given):
        words, tests = [*given], []
        if words[0].upper() == "CHARSET":
            self.box.check_charset(words[1].upper())
            del words[:2]
        while words:
            tests.append(self.test(words))
        found = (uid for uid, held in self.mails.items() if all(test(held) for test in tests))
        self.say(" ".join(["* SEARCH", *map(str, found)]))

    def test(self, words):
        key, mails = words.pop(0).upper(), self.mails
        if key == "NOT":
            inner = self.test(words)
            return lambda held: not inner(held)
        if key == "OR":
            first, second = self.test(words), self.test(words)
            return lambda held: first(held) or second(held)
        if key == "UID" or key[0].isdigit():
            by_number = mails if key == "UID" else dict(enumerate(mails.values(), 1))
            ranges = words.pop(0) if key == "UID" else key
            return {by_number[number] for number in _among(ranges, [*by_number])}.__contains__
        if (flag := key.removeprefix("UN").title()) in _FLAGS:
            return lambda held: (f"\\{flag}" in held.flags) != key.startswith("UN")
        if key == "SENTSINCE":
            day = datetime.strptime(f"{words.pop(0)} +0000", "%d-%b-%Y %z").date()
            return lambda held: held.day >= day
        if key in ("FROM", "TO", "CC", "BCC", "SUBJECT", "TEXT"):
            wanted = words.pop(0)
            return lambda held: self.box.contains(
                held.words if key == "TEXT" else held.header(key), wanted
            )
        if key == "HEADER":
            return self.box.header_test(words.pop(0), words.pop(0))
        return self.box.own_test(key, words)


class Gmail(Imap):
    """All Mail holds drafts, with no flag. It matches whole words, and finds nothing in References."""

    abilities = f"{Imap.abilities} X-GM-EXT-1"
    everything, sent, drafts = "[Gmail]/Todos", "[Gmail]/Enviados", "[Gmail]/Borradores"
    layout = (
        *(("INBOX", ""), ("[Gmail]", r"\Noselect"), (everything, r"\All")),
        *((sent, r"\Sent"), (drafts, r"\Drafts")),
    )

    def put(self, held, folder):
        held.flags.discard(r"\Draft")
        for other in self.folders[self.everything].values():
            if other.header("Message-ID") in held.header("In-Reply-To"):
                held.thread = other.thread
        super().put(held, folder)
        super().put(held, self.everything)

    def contains(self, text, wanted):
        text, wanted = (" ".join(re.findall(r"\w+", one.casefold())) for one in (text, wanted))
        return f" {wanted} " in f" {text} "

    def header_test(self, name, wanted):
        return super().header_test(name if name.lower() == "message-id" else "X-None", wanted)

    def _labels(self, held, but=None):
        labels = {"INBOX": "Inbox", self.sent: "Sent", self.drafts: "Draft"}
        return [
            x for name, x in labels.items() if name != but and held in self.folders[name].values()
        ]

    def own_item(self, held, name, folder):
        if name == "X-GM-LABELS":
            return "({})".format(" ".join(f'"\\\\{label}"' for label in self._labels(held, folder)))
        return held.thread if name == "X-GM-THRID" else super().own_item(held, name, folder)

    def own_test(self, key, words):
        if key == "X-GM-THRID":
            thread = int(words.pop(0))
            return lambda held: held.thread == thread
        if key == "X-GM-RAW":
            unwanted = {
                term.removeprefix("-in:").rstrip("s").title() for term in words.pop(0).split()
            }
            return lambda held: not unwanted.intersection(self._labels(held))
        return super().own_test(key, words)


class Exchange(Imap):
    """It searches in ASCII only, and lists the calendar and the contacts as folders of stubs."""

    greeting = "The Microsoft Exchange IMAP4 service is ready."
    layout = (("Calendar", ""), ("Contacts", ""), *Imap.layout)

    def __init__(self, *account):
        super().__init__(*account)
        stub = b"From: Microsoft Exchange Server\nSubject: This item cannot be fetched\n\nOpen Outlook."
        self.gets(stub, folder="Calendar")
        self.gets(stub, folder="Contacts")

    def check_charset(self, name):
        if name != "US-ASCII":
            raise Refusal("NO [BADCHARSET (US-ASCII)] only that one")

    def header_test(self, name, wanted):
        return super().header_test(name if name.lower() == "message-id" else "X-None", wanted)


class Yahoo(Imap):
    """A search in References or In-Reply-To is an error."""

    def header_test(self, name, wanted):
        if name.lower() in ("references", "in-reply-to"):
            raise Refusal("NO [SERVERBUG] the search failed")
        return super().header_test(name, wanted)


class ICloud(Imap):
    """It offers PLAIN, and takes only LOGIN."""

    def takes_plain(self):
        return False
