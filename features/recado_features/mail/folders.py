"""A mailbox's folders. Their names are translated, so they are known by their flags."""

import contextlib
import imaplib
from dataclasses import dataclass
from typing import Self

from recado_core.text.catalogue import means
from recado_features.mail.mail_servers import Imap

INBOX = "INBOX"
_USES = ("sent", "drafts", "archive", "junk", "trash", "all")


@dataclass(frozen=True)
class Folders:
    names: list[str]
    uses: dict[str, str]  # such as sent -> Enviados

    @classmethod
    def of(cls, client: Imap) -> Self:
        names: list[str] = []
        flagged: dict[str, str] = {}
        named: dict[str, str] = {}
        for flags, separator, name in client.list_folders():
            marks = {flag.decode().lower().lstrip("\\") for flag in flags}
            if marks & {"noselect", "nonexistent"}:
                continue
            names.append(name := INBOX if str(name).upper() == INBOX else str(name))
            own = name.removeprefix(f"{INBOX}{(separator or b'').decode()}")
            for use in _USES:
                if use in marks:
                    flagged.setdefault(use, name)
                elif use != "all" and means(f"folder_{use}", own):  # for a server with no flags
                    named.setdefault(use, name)
        return cls(names, named | flagged)

    def made(self, client: Imap, use: str) -> str:
        """The folder for that use, which is created if there is none."""
        if use not in self.uses:
            spaces = client.namespace().personal if client.has_capability("NAMESPACE") else None
            self.uses[use] = f"{spaces[0][0] if spaces else ''}{use.title()}"
            client.create_folder(self.uses[use])
            with contextlib.suppress(imaplib.IMAP4.error):  # it only shows it in more programs
                client.subscribe_folder(self.uses[use])
        return self.uses[use]

    @property
    def searched(self) -> list[str]:
        """List the folders with mail that was received or sent. Gmail has all of that in one."""
        if "all" in self.uses:
            return [self.uses["all"]]
        left_out = {self.uses.get(use) for use in ("drafts", "junk", "trash")}
        usual = (INBOX, self.uses.get("sent"), self.uses.get("archive"))
        return sorted((n for n in self.names if n not in left_out), key=lambda n: n not in usual)


def append_once(client: Imap, folder: str, message: bytes, message_id: str, *flags: str) -> None:
    client.select_folder(folder, readonly=True)
    if not client.search(["HEADER", "Message-ID", message_id]):
        client.append(folder, message, flags)
