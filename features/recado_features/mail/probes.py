"""How a mailbox is tried."""

from recado_features.accounts.access import Access
from recado_features.accounts.connection import ConnectionKind
from recado_features.accounts.probes import Probe, Reached
from recado_features.mail.folders import INBOX
from recado_features.mail.mail_servers import with_imap, with_smtp


async def _read(access: Access) -> Reached:
    await with_imap(access, lambda client: client.select_folder(INBOX, readonly=True))
    return Reached()


PROBE = Probe(ConnectionKind.MAIL, _read, lambda access: with_smtp(access, lambda _: None))
