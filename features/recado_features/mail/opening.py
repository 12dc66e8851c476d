"""What the mail tools share: a session with a mailbox, and opening a mail's parts."""

import base64
from collections.abc import Callable
from typing import Any, TypeVar

from recado_core.errors import Unreadable
from recado_features.accounts.access import Access, required
from recado_features.accounts.connection import ConnectionKind
from recado_features.mail import searching
from recado_features.mail.mail_servers import with_imap
from recado_features.mail.mailbox import Mailbox, owner_of
from recado_features.mail.queries import Joined, Query, Since, Words
from recado_tools.context import ToolContext
from recado_tools.formats import mail
from recado_tools.parsing.pool import parse
from recado_tools.tool import ToolError

T = TypeVar("T")
_MOST_LATER, _LARGEST_INVITATION = 25, 2**20


async def in_mailbox(access: Access, work: Callable[[Mailbox], T]) -> T:
    return await with_imap(access, lambda client: work(Mailbox(client, access)))


async def one_mailbox(ctx: ToolContext, ids: list[str]) -> Access:
    """Find the mailbox that some mails are all in."""
    accesses = await required(ctx, ConnectionKind.MAIL)
    first, *others = (owner_of(accesses, one) for one in ids)
    if any(other is not first for other in others):
        raise ToolError("make one call for each mailbox.")
    return first


async def unpack(ctx: ToolContext, parser: Callable[..., T], content: bytes, **options: Any) -> T:
    try:
        return await parse(ctx.resources, parser, content, **options)
    except Unreadable as error:
        raise ToolError(f"that mail cannot be read: {error}.") from None


async def attached(ctx: ToolContext, mail_id: str, name: str) -> bytes:
    """Fetch an attachment."""
    access = await one_mailbox(ctx, [mail_id])
    _, content = await in_mailbox(access, lambda box: box.whole(mail_id))
    if (found := await unpack(ctx, mail.attachment, content, name=name.strip())) is None:
        raise ToolError("that mail has no attachment of that name. read_mail lists them.")
    return base64.b64decode(found)


async def words_of(ctx: ToolContext, mail_id: str) -> str:
    """Fetch a mail's subject and all its text."""
    access = owner_of(await required(ctx, ConnectionKind.MAIL), mail_id)
    found, content = await in_mailbox(access, lambda box: box.whole(mail_id))
    return f"{found.header('subject')}\n{(await unpack(ctx, mail.body, content))['text']}"


async def invitation(ctx: ToolContext, mail_id: str) -> tuple[str, bytes]:
    """Fetch the iCalendar data in a mail. Gives the address of its mailbox too."""
    access = await one_mailbox(ctx, [mail_id])
    _, content = await in_mailbox(access, lambda box: box.whole(mail_id))
    if not (found := await unpack(ctx, mail.calendar_data, content)):
        raise ToolError("that mail holds no calendar invitation. Answer it with send_mail.")
    return access.name, found.encode()


async def later_invitations(ctx: ToolContext, mail_id: str) -> dict[str, bytes]:
    """Fetch the iCalendar data that a mail's sender has sent since, by id and newest first."""

    def fetch(box: Mailbox) -> dict[str, bytes]:
        asked = box.find(mail_id)
        sender = Words(min(asked.addresses("from"), default="?"), "from")
        since = Query(Joined("and", (Since(asked.at), sender)), "anywhere")
        later = searching.search(box, since, _MOST_LATER).newest if sender.is_address else []
        return {
            one.id: box.whole(one.id)[1]
            for one in later
            if one.id != asked.id and one.size < _LARGEST_INVITATION
        }

    mails = await in_mailbox(await one_mailbox(ctx, [mail_id]), fetch)
    found = {name: await unpack(ctx, mail.calendar_data, whole) for name, whole in mails.items()}
    return {name: data.encode() for name, data in found.items() if data}
