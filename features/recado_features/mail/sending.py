"""Sending a mail once, and filing it in Sent."""

import asyncio
import email.policy
import hashlib
import logging
import smtplib
from collections.abc import Sequence
from datetime import datetime
from email.header import Header
from email.headerregistry import Address
from email.message import EmailMessage
from email.utils import format_datetime, getaddresses
from functools import partial

from recado_core.identity.ids import background_conversation
from recado_core.mailbox import inbox
from recado_core.process import clock
from recado_core.storage import atomic
from recado_core.text.markdown import shorten
from recado_features.accounts import providers
from recado_features.accounts.access import Access
from recado_features.accounts.addresses import mail_address
from recado_features.mail import FILE, Unfiled
from recado_features.mail.folders import Folders, append_once
from recado_features.mail.mail_servers import Imap, with_imap, with_smtp
from recado_tools.context import ToolContext
from recado_tools.tool import InDoubt, ToolError

log = logging.getLogger(__name__)

MOST_RECIPIENTS = 50
_FILING_SECONDS = 120


class _Folding(email.policy.EmailPolicy):
    """Folds headers so that they arrive as they were.

    The usual policy encodes a long id, which ends a thread, and can join two words of a subject.
    """

    def fold_binary(self, name: str, value: str) -> bytes:
        if name.lower() in ("message-id", "in-reply-to", "references"):
            folded = "\r\n ".join(value.split())
        elif name.lower() == "subject":
            folded = Header(str(value), header_name=name).encode(linesep="\r\n")
        else:
            return super().fold_binary(name, value)
        return f"{name}: {folded}\r\n".encode()


def recipients(given: Sequence[str]) -> list[str]:
    """Read recipients, keeping only the addresses: a name beside one could pass it off as someone
    else's.
    """
    found = []
    for entry in given:
        try:
            named = getaddresses([entry.replace(";", ",")]) if entry.isprintable() else []
            found += [mail_address(address) for _, address in named or [("", "")]]
        except ValueError:
            raise ToolError(
                f"“{shorten(entry, 80)}” is not a mail address. find_contact finds one by name."
            ) from None
    if len(found) > MOST_RECIPIENTS:
        raise ToolError(f"there can be at most {MOST_RECIPIENTS} recipients.")
    return list(dict.fromkeys(found))


def new_message(
    ctx: ToolContext, access: Access, subject: str, body: str, about: str = ""
) -> EmailMessage:
    """Begin a mail. Its id comes from the call, so a repeat can be recognised.

    `about` tells apart the mails of one call.
    """
    address, person = access.connection.name, ctx.asker.person
    message = EmailMessage(_Folding(linesep="\r\n", cte_type="7bit"))
    name = "" if person.name in person.accounts else _header(person.name)
    message["From"] = Address(name, addr_spec=address)
    message["Subject"] = _header(subject)
    message["Date"] = format_datetime(
        datetime.fromtimestamp(clock.now(), person.zone(ctx.settings))
    )
    own = hashlib.sha256(f"{ctx.call} {about}".encode()).hexdigest()[:24]
    message["Message-ID"] = f"<{own}@{address.rpartition('@')[2]}>"
    message.set_content(body)
    return message


def _header(given: str) -> str:
    """Make a header's text: one line, with nothing that would be decoded into what the card did not
    show.
    """
    return " ".join(given.split()).replace("=?", "= ?")


async def send(ctx: ToolContext, access: Access, message: EmailMessage, to: list[str]) -> list[str]:
    """Send a mail.

    Returns the recipients that the server refused. The tool must not be safe to repeat.
    """
    content = await asyncio.to_thread(message.as_bytes)
    path = f"outgoing/{message['Message-ID'][1:].partition('@')[0]}.eml"
    copy = ctx.settings.files_dir / path
    await asyncio.to_thread(atomic.write, copy, content)
    try:
        refused = await with_smtp(access, partial(_hand_over, access.connection.name, to, content))
    except ToolError:
        copy.unlink()
        raise
    # From here a crash, or a server that is away, only delays the filing.
    unfiled = Unfiled(connection=access.connection.id, path=path, message_id=message["Message-ID"])
    batch, conversation = ctx.store.batch(), background_conversation(ctx.origin.audience, "filing")
    inbox.post_later(batch, conversation, FILE.job(ctx.origin, unfiled), _FILING_SECONDS)
    await batch.commit()
    try:
        await file(access, unfiled)
    except ToolError as error:
        log.info("A sent mail will be filed later: %s", error)
    return refused


class MayHaveGone(InDoubt):
    def __init__(self) -> None:
        super().__init__(
            "the server broke off, so the mail may or may not have been sent. Do not send it again "
            "unless the person asks."
        )


def _hand_over(sender: str, to: list[str], content: bytes, client: smtplib.SMTP) -> list[str]:
    try:
        return list(client.sendmail(sender, to, content))
    except smtplib.SMTPRecipientsRefused:
        raise ToolError.of("mail_recipients_refused") from None
    except smtplib.SMTPResponseException as error:
        said = shorten(f"{error.smtp_code} {error.smtp_error!r}", 200)
        raise ToolError.of("mail_not_taken", words=said) from None
    except OSError:
        raise MayHaveGone from None


async def file(access: Access, unfiled: Unfiled) -> None:
    """Put a sent mail in Sent. It can be repeated."""
    copy = access.resources.settings.files_dir / unfiled.path
    provider = providers.of(access.resources.settings, access.connection)

    def put_in_sent(client: Imap) -> None:
        if not (provider.files_sent_mail or client.has_capability("X-GM-EXT-1")):
            sent = Folders.of(client).made(client, "sent")
            append_once(client, sent, copy.read_bytes(), unfiled.message_id, r"\Seen")

    if copy.exists():
        await with_imap(access, put_in_sent)
        copy.unlink(missing_ok=True)
