"""The people to whom a person writes, from their Sent folder."""

from recado_features.contacts import cards, directory
from recado_features.contacts.cards import Card
from recado_features.mail import judging, searching
from recado_features.mail.folders import INBOX
from recado_features.mail.mailbox import HEADERS, Mailbox
from recado_features.mail.queries import Joined, Words

_MOST_MAILS, _MOST_SENDERS = 300, 10


def named(box: Mailbox, wanted: str, gaps: list[str], *, look_again: bool) -> list[Card]:
    """Find those with a name. Someone who has only written to the person is not among them.

    With `look_again`, a name that the server does not find is looked for with other accents. What
    could not be searched is added to `gaps`.
    """
    if not (word := max(wanted.split(), key=len).strip('()[]{}%*\\"')):
        return []

    def people_in(folder: str | None, *headers: str) -> dict[str, str]:
        if folder is None:
            return {}
        box.open(folder)
        anywhere = Joined("or", tuple(Words(word, header) for header in headers))
        uids = searching.matching(box, anywhere, [], gaps, enough=_MOST_MAILS)
        if look_again and not uids:
            uids = judging.however_spelt(box, {folder: uids}, anywhere, [], gaps)[folder]
        return _people(box, uids, headers, wanted)

    sent = people_in(box.folders.uses.get("sent"), "to", "cc")
    # A mail to a bare address has no name in it, but that address's own mail does.
    received = people_in(box.folders.uses.get("all", INBOX), "from")
    for address, name in list(received.items())[:_MOST_SENDERS]:
        if address in sent or box.has_written_to(address):
            sent[address] = sent.get(address) or name
    return [cards.of_an_address(name or address, address) for address, name in sent.items()]


def _people(box: Mailbox, uids: set[int], headers: tuple[str, ...], wanted: str) -> dict[str, str]:
    """Give the name, by address, of each match in some headers of those mails, latest first."""
    found: dict[str, str] = {}
    for mail in reversed(box.fetch(sorted(uids)[-_MOST_MAILS:], HEADERS)):
        for name, address in (person for header in headers for person in mail.people(header)):
            address = address.lower()
            if address != box.address and directory.matches(
                cards.of_an_address(name, address), wanted
            ):
                found[address] = found.get(address) or name
    return found
