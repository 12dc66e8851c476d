"""A mail as the model wrote it: checked, and in the form that both its card and its server get."""

import asyncio
import hashlib
import json
import mimetypes
import re
from collections.abc import Sequence
from dataclasses import dataclass
from email.message import EmailMessage

from recado_features.accounts.access import Access, required
from recado_features.accounts.connection import ConnectionKind
from recado_features.mail import sending
from recado_features.mail.mailbox import Mail, owner_of
from recado_features.mail.opening import attached, in_mailbox
from recado_tools.context import ToolContext
from recado_tools.tool import ToolError
from recado_tools.workspace import textfiles
from recado_tools.workspace.paths import Reach

_MOST_BYTES = 18 * 2**20  # which encoding makes 25 MB, the usual limit
_MOST_FILES = 20
_OF_A_MAIL = re.compile(r"([0-9a-f]{11}-\d+)/(.+)")


@dataclass(frozen=True)
class OutgoingMail:
    access: Access
    to: list[str]
    cc: list[str]
    subject: str
    body: str
    files: list[tuple[str, bytes]]
    answers: Mail | None
    instead_of: str = ""  # the sender of that mail, if it asks for replies to go elsewhere

    @property
    def everyone(self) -> list[str]:
        return [*self.to, *self.cc]

    @property
    def fingerprint(self) -> str:
        files = [(name, textfiles.checksum(content)) for name, content in self.files]
        whole = [self.access.connection.name, self.to, self.cc, self.subject, self.body, files]
        return hashlib.sha256(json.dumps(whole).encode()).hexdigest()[:32]

    def message(self, ctx: ToolContext) -> EmailMessage:
        message = sending.new_message(ctx, self.access, self.subject, self.body)
        for name, addresses in (("To", self.to), ("Cc", self.cc)):
            if addresses:
                message[name] = ", ".join(addresses)
        if self.answers and (own := self.answers.message_id):
            earlier = self.answers.answers
            message["In-Reply-To"] = own
            message["References"] = " ".join([*earlier[:1], *earlier[1:][-15:], own])
        for name, content in self.files:
            guessed, packed = mimetypes.guess_type(name)
            plain = guessed and not packed and not guessed.startswith("message/")
            kind, _, subkind = (
                guessed if guessed and plain else "application/octet-stream"
            ).partition("/")
            message.add_attachment(content, maintype=kind, subtype=subkind, filename=name)
        return message


async def compose(
    ctx: ToolContext,
    to: Sequence[str],
    subject: str,
    body: str,
    cc: Sequence[str],
    attachments: Sequence[str],
    reply_to: str,
    sender: str,
) -> OutgoingMail:
    accesses, answers = await required(ctx, ConnectionKind.MAIL), None
    first = sending.recipients(to)
    instead_of = ""
    access = owner_of(accesses, reply_to) if reply_to else accesses[0]
    if reply_to:
        answers = await in_mailbox(access, lambda box: box.find(reply_to))
        first, instead_of = _reply_goes_to(answers, first, access.name.lower())
        if not subject.strip():
            subject = "Re: " + re.sub(r"(?i)^(re: *)+", "", answers.header("subject"))
    copies = [one for one in sending.recipients([*first, *cc]) if one not in first]
    if sender:
        by_name = {one.connection.name.lower(): one for one in accesses}
        if sender.strip().lower() not in by_name:
            raise ToolError(f"`sender` must be one of: {', '.join(by_name)}.")
        access = by_name[sender.strip().lower()]
    if len(attachments) > _MOST_FILES:
        raise ToolError(f"there can be at most {_MOST_FILES} attachments.")
    files: list[tuple[str, bytes]] = []
    for named in attachments:
        name, content = await _file(ctx, named)
        files.append((" ".join(name.split()), content))
        if sum(len(content) for _, content in files) > _MOST_BYTES:
            raise ToolError(f"attachments can have {_MOST_BYTES // 2**20} MB in all.")
    # A card hides our own secrets, and what is sent must be what it shows.
    subject, body = map(ctx.resources.redact, (" ".join(subject.split()), body))
    return OutgoingMail(access, first, copies, subject, body, files, answers, instead_of)


def _reply_goes_to(answers: Mail, given: list[str], own: str) -> tuple[list[str], str]:
    """Give a reply's recipients, and the sender whose Reply-To has taken their place, if one has."""
    senders = answers.addresses("from")
    if own in senders:  # a nudge after one's own mail
        return given or sending.recipients(sorted(answers.addresses("to"))), ""
    asked, given = answers.addresses("reply-to"), given or sending.recipients(sorted(senders))
    is_concerned = any(address.lower() in senders | asked for address in given)
    if not (asked and is_concerned) or asked & senders:
        return given, ""
    others = [address for address in given if address.lower() not in senders | asked]
    return sending.recipients([*sorted(asked), *others]), min(senders, default="")


async def _file(ctx: ToolContext, named: str) -> tuple[str, bytes]:
    if of_a_mail := _OF_A_MAIL.fullmatch(named):
        return of_a_mail[2], await attached(ctx, of_a_mail[1], of_a_mail[2])
    real = Reach.of(ctx).resolve(named)
    return real.name, await asyncio.to_thread(textfiles.read_bytes, real, _MOST_BYTES)
