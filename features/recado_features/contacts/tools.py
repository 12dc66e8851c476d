"""Looking someone up. A card or a mail's header is someone else's text."""

from functools import partial
from typing import Annotated

from pydantic import Field

from recado_core.people import Role
from recado_core.text.markdown import shorten
from recado_core.transcript import Mark
from recado_features.accounts.access import connected, from_each
from recado_features.accounts.connection import ConnectionKind
from recado_features.contacts import correspondents, directory
from recado_features.contacts.cards import Card
from recado_features.mail.opening import in_mailbox
from recado_tools.context import ToolContext
from recado_tools.tool import Colour, Effect, ToolError, tool

_SHOWN = 30


@tool(
    Colour.GREEN,
    safe_to_repeat=True,
    marks=[Mark.PRIVATE, Mark.UNTRUSTED],
    role=Role.MEMBER,
    family="contacts",
    effect=Effect.READS,
)
async def find_contact(
    ctx: ToolContext,
    name: Annotated[str, Field(max_length=100)] = "",
    born_in_month: Annotated[int, Field(ge=0, le=12)] = 0,
) -> str:
    """Find someone's email, phone, address or birthday among the person's contacts."""
    if not (directory.words_of(name) or born_in_month):
        raise ToolError("give a name, a number or an address to look for.")
    accesses = [access for kind in ConnectionKind for access in await connected(ctx, kind)]
    known = await directory.of(ctx, accesses)
    month = f"{born_in_month:02}" if born_in_month else ""
    born = (card for card in known.cards if card["birthday"][-5:].startswith(month))
    lines = [_line(card) for card in born if directory.matches(card, name)]
    carded = {a for card in known.cards if directory.matches(card, name) for a in card["emails"]}
    mailboxes = [] if month else await connected(ctx, ConnectionKind.MAIL)
    gaps: list[str] = []
    look = partial(correspondents.named, wanted=name, gaps=gaps, look_again=not lines)
    written_to, failed = await from_each(mailboxes, lambda access: in_mailbox(access, look))
    others = {min(card["emails"]): card for card in written_to if not carded & {*card["emails"]}}
    lines += [f"{_line(card)} · from sent mail" for card in others.values()]
    notes = [f"(The contacts of {s.name} were not read: {error})" for s, error in known.failed]
    notes += [f"(The sent mail of {s.name} was not read: {error})" for s, error in failed]
    notes += (
        ["(In older mail, the name may have been missed. Try it with its accents.)"] if gaps else []
    )
    if known.unreadable:
        notes.append(f"({known.unreadable} damaged cards could not be read.)")
    if not lines:
        return "\n".join([_nothing(ctx, bool(known.cards or mailboxes), bool(notes)), *notes])
    if len(lines) > _SHOWN:
        notes.append(f"({len(lines) - _SHOWN} more are left out.)")
    if len(lines) > 1 and not month:
        notes.append(f"{len(lines)} match. Unless the person has said which, ask. Do not choose.")
    return "\n".join([*lines[:_SHOWN], *notes])


def _nothing(ctx: ToolContext, has_contacts: bool, is_partial: bool) -> str:
    if is_partial:
        return "No one matches in what could be read."
    if not ctx.origin.chat.private:
        return "No one matches in this group's files. A person's own contacts work only in private."
    return (
        "No one matches."
        if has_contacts
        else "They have no contacts here. They can send a .vcf file, or /connect."
    )


def _line(card: Card) -> str:
    ways = (
        f"{way} ({kind})" if kind else way
        for way, kind in (card["emails"] | card["phones"]).items()
    )
    birthday = [f"birthday {card['birthday']}"] if card["birthday"] else []
    return shorten(
        " · ".join([card["name"], *card["also"], *ways, *birthday, *card["places"]]), 600
    )
