"""The mail that the tasks see, on loopback: just enough IMAP and SMTP to search, read and send."""

import asyncio
import contextlib
import email
import email.policy
import re
import shlex
from collections import defaultdict
from collections.abc import AsyncIterator, Iterator
from datetime import UTC, datetime
from email.message import EmailMessage

_FOLDERS = {"INBOX": "", "Sent": r"\Sent", "Drafts": r"\Drafts"}
_LITERAL = re.compile(rb"\{(\d+)\}\r\n$")
BOXES: dict[tuple[str, str], list[bytes]] = defaultdict(list)  # by address and folder
SERVERS: list[str] = []  # their URLs, while they run


def read(address: str, folder: str) -> list[EmailMessage]:
    """The folder `outgoing` has what was sent from that address."""
    found = (
        email.message_from_bytes(one, policy=email.policy.default) for one in BOXES[address, folder]
    )
    return [one for one in found if isinstance(one, EmailMessage)]


@contextlib.asynccontextmanager
async def serving() -> AsyncIterator[list[str]]:
    """Gives each server's host and port."""
    async with (
        await asyncio.start_server(_imap, "127.0.0.1") as imap,
        await asyncio.start_server(_smtp, "127.0.0.1") as smtp,
    ):
        places = [f"127.0.0.1:{one.sockets[0].getsockname()[1]}" for one in (imap, smtp)]
        SERVERS[:] = [f"imap://{places[0]}", f"smtp://{places[1]}"]
        yield places


async def _smtp(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
    with contextlib.closing(writer):
        writer.write(b"220 eval\r\n")
        sender = ""
        while line := (await reader.readline()).decode():
            if named := re.match("(?i)mail from:<(.*?)>", line):
                sender = named[1]
            elif line.upper().startswith("DATA"):
                writer.write(b"354 Go on\r\n")
                BOXES[sender, "outgoing"].append((await reader.readuntil(b"\r\n.\r\n"))[:-3])
            writer.write(b"250 OK\r\n")


async def _imap(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
    with contextlib.closing(writer):
        writer.write(b"* OK eval\r\n")
        user, mails = "", list[bytes]()
        while line := await reader.readline():
            literal = b""
            while size := _LITERAL.search(line):
                writer.write(b"+ Go on\r\n")
                literal = await reader.readexactly(int(size[1]))
                quoted = b'"%s"' % re.sub(rb'["\\]', b" ", literal)
                line = line[: size.start()] + quoted + await reader.readline()
            words = shlex.shlex(line.decode(errors="replace"), posix=True)
            words.whitespace_split, words.quotes, words.commenters = True, '"', ""
            tag, verb, *rest = words
            verb, *rest = rest if verb.upper() == "UID" else [verb, *rest]
            if (verb := verb.upper()) == "LOGIN":
                user = rest[0]
            elif verb in ("SELECT", "EXAMINE", "STATUS"):
                mails = BOXES[user, rest[0]]
            elif verb == "APPEND":
                BOXES[user, rest[0]].append(literal)
            writer.writelines(b"* %s\r\n" % one for one in _answers(verb, rest, mails))
            writer.write(f"{tag} OK Done\r\n".encode())


def _answers(verb: str, rest: list[str], mails: list[bytes]) -> Iterator[bytes]:
    if verb == "CAPABILITY":
        yield b"CAPABILITY IMAP4rev1"
    elif verb == "LOGOUT":
        yield b"BYE Done"
    elif verb == "LIST":
        yield from (f'LIST ({flag}) "/" {name}'.encode() for name, flag in _FOLDERS.items())
    elif verb in ("SELECT", "EXAMINE"):
        yield from (b"%d EXISTS" % len(mails), b"OK [UIDVALIDITY 1] Valid")
    elif verb == "STATUS":
        yield b"STATUS INBOX (UIDVALIDITY 1 UIDNEXT %d)" % (len(mails) + 1)
    elif verb == "SEARCH":
        found = (b" %d" % uid for uid, one in enumerate(mails, 1) if _matches(rest, uid, one))
        yield b"SEARCH" + b"".join(found)
    elif verb == "FETCH":
        facts = f'FLAGS () INTERNALDATE "{datetime.now(UTC):%d-%b-%Y %H:%M:%S} +0000"'.encode()
        for uid, one in enumerate(mails, 1):
            if str(uid) in rest[0].split(","):
                form = b"%d FETCH (UID %d %s RFC822.SIZE %d BODY[] {%d}\r\n%s)"
                yield form % (uid, uid, facts, len(one), len(one), one)


def _matches(criteria: list[str], uid: int, content: bytes) -> bool:
    """Every mail here is recent and unread, so only words and numbers rule one out."""
    message, words = email.message_from_bytes(content), iter(criteria)

    def holds(key: str) -> bool:
        match key.upper():
            case "OR":
                return holds(next(words)) | holds(next(words))  # both must be read
            case "NOT":
                return not holds(next(words))
            case "TEXT":
                return next(words).lower() in content.decode().lower()
            case "HEADER" | "FROM" | "TO" | "CC" | "BCC" | "SUBJECT" as name:
                value, wanted = message[next(words) if name == "HEADER" else name], next(words)
                return value is not None and wanted.lower() in value.lower()
            case "UID":
                return uid >= int(next(words).partition(":")[0])
        return True

    return all(map(holds, words))
