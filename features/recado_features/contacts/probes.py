"""How a server that has only contacts is tried."""

from recado_features.accounts import dav
from recado_features.accounts.access import Access, NotWorking
from recado_features.accounts.connection import ConnectionKind
from recado_features.accounts.probes import Probe, Reached
from recado_features.contacts.carddav import CardServer


async def _read(access: Access) -> Reached:
    async with access.watched(), dav.opened(access, url := access.secrets.url) as server:
        if not await CardServer(access, url, access.connection.user).folders(server):
            raise NotWorking("no_contacts")
    return Reached(is_writable=False)


PROBE = Probe(ConnectionKind.CONTACTS, _read)
