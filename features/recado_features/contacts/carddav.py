"""Address books on a server (RFC 6352), which the password of a mailbox or a calendar opens."""

from collections.abc import Sequence
from dataclasses import dataclass

from recado_core.process.recent import Recent
from recado_features.accounts import dav, providers
from recado_features.accounts.access import Access, NotWorking
from recado_features.accounts.connection import ConnectionKind
from recado_features.accounts.dav import Dav, Resource
from recado_features.contacts import cards
from recado_features.contacts.cards import Book
from recado_tools.parsing.pool import parse

_ABOUT = "d:resourcetype d:current-user-principal a:addressbook-home-set"
_PROPERTIES = "".join(f'<a:prop name="{name}"/>' for name in cards.PROPERTIES)
_EVERY_CARD = (
    f"<a:addressbook-query {dav.XMLNS}><d:prop><a:address-data>{_PROPERTIES}</a:address-data>"
    '</d:prop><a:filter><a:prop-filter name="FN"/></a:filter></a:addressbook-query>'
)


class _Downloaded(Recent):
    """Each address book, by the mark that its server changes with it."""

    seconds = 3600


@dataclass(frozen=True)
class CardServer:
    access: Access
    url: str
    user: str
    must_have_one: bool = False  # as a provider that we know does. If none is found, it refused us

    @property
    def name(self) -> str:
        return self.access.name

    async def folders(self, server: Dav) -> list[Resource]:
        """List the account's address books. A server may well have none."""
        async for entry in server.entry_points("carddav", _ABOUT):
            if entry.is_a("a:addressbook"):
                return [entry]
            if link := entry.link("d:current-user-principal"):
                for principal in await server.properties(link, _ABOUT):
                    if home := principal.link("a:addressbook-home-set"):
                        if not (members := await server.properties(home, _ABOUT, depth=1)):
                            raise NotWorking("garbled")
                        return [member for member in members if member.is_a("a:addressbook")]
        return []

    async def books(self) -> list[Book]:
        """Fetch each address book, unless its server says that it has not changed."""
        async with dav.opened(self.access, self.url) as server:
            if not (folders := await self.folders(server)) and self.must_have_one:
                raise NotWorking("no_contacts")
            return [await self._book(server, folder) for folder in folders]

    async def _book(self, server: Dav, folder: Resource) -> Book:
        # Asked of each book alone, since Radicale would read every calendar beside it too.
        marks = await server.properties(folder.url, "s:getctag")
        resources, mark = self.access.resources, marks[0].text("s:getctag") if marks else ""
        downloaded, key = (
            resources.get(_Downloaded),
            (self.access.connection.account, self.user, folder.url),
        )
        book: Book
        known_mark, book = downloaded.get(key, ("", None))
        if not mark or mark != known_mark:
            entries = await server.report(str(folder.url), _EVERY_CARD)
            # One that comes with no data is counted as damaged.
            texts = (entry.text("a:address-data") or "BEGIN:VCARD" for entry in entries)
            book = await parse(resources, cards.read, "\n".join(texts).encode())
            downloaded[key] = (mark, book)
        return book


def servers_of(accesses: Sequence[Access]) -> list[CardServer]:
    """List the places where a person's connections may have contacts, each once."""
    found = [server for access in accesses if (server := _server_of(access))]
    found.sort(key=lambda server: server.access.connection.google == "sign_in")  # the last counts
    return list({(server.url, server.user.lower()): server for server in found}.values())


def _server_of(access: Access) -> CardServer | None:
    settings, one = access.resources.settings, access.connection
    if one.kind is ConnectionKind.MAIL:
        user, template = one.name, providers.of(settings, one).contacts
    elif one.google:
        user, template = one.user, providers.gmail(settings).contacts
    else:
        try:
            user, url = one.user, access.secrets.url
        except NotWorking:  # which is reported for the connection itself
            return None
        known = (p.contacts for p in providers.known(settings) if p.calendar == url)
        if not (template := next(known, "")):
            return CardServer(access, url, user) if user else None
    if not (template and user):
        return None
    return CardServer(access, providers.url_for(template, user), user, must_have_one=True)
