"""A mailbox's folders. Their names are translated, so they are known by their flags."""

import contextlib
import imaplib
import re
from dataclasses import dataclass
from typing import Self

from recado_core.text.catalogue import means, plain
from recado_core.text.markdown import shorten
from recado_features.mail.mail_servers import Imap
from recado_tools.tool import ToolError

INBOX = "INBOX"
_USES = ("sent", "drafts", "archive", "junk", "trash", "all")
_ALIASES = {"spam": "junk", "bin": "trash", "draft": "drafts", "all": "anywhere"}


@dataclass(frozen=True)
class Folders:
    names: list[str]
    uses: dict[str, str]  # such as sent -> Enviados
    is_gmail: bool = False  # its folders are labels, and `all` holds each mail once

    @classmethod
    def of(cls, client: Imap, *, is_exchange: bool = False) -> Self:
        is_gmail = client.has_capability("X-GM-EXT-1")
        names: list[str] = []
        flagged: dict[str, str] = {}
        named: dict[str, str] = {}
        for flags, separator, name in client.list_folders():
            marks = {flag.decode().lower().lstrip("\\") for flag in flags}
            # Any other server's folder of all mail only repeats the rest.
            if marks & {"noselect", "nonexistent"} or ("all" in marks and not is_gmail):
                continue
            top = str(name).split((separator or b"/").decode())[0]
            if means("folder_not_mail", top) and (is_exchange or _holds_stubs(client, name)):
                continue
            names.append(name := INBOX if str(name).upper() == INBOX else str(name))
            own = name.removeprefix(f"{INBOX}{(separator or b'').decode()}")
            for use in _USES:
                if use in marks:
                    flagged.setdefault(use, name)
                elif use != "all" and means(f"folder_{use}", own):  # for a server with no flags
                    named.setdefault(use, name)
        return cls(names, named | flagged, is_gmail)

    def made(self, client: Imap, use: str) -> str:
        """The folder for that use, which is created if there is none."""
        if use not in self.uses:
            spaces = client.namespace().personal if client.has_capability("NAMESPACE") else None
            self.uses[use] = f"{spaces[0][0] if spaces else ''}{use.title()}"
            client.create_folder(self.uses[use])
            with contextlib.suppress(imaplib.IMAP4.error):  # it only shows it in more programs
                client.subscribe_folder(self.uses[use])
        return self.uses[use]

    def use_of(self, folder: str) -> str:
        """Say what a folder is for, or else give its name."""
        uses = {"inbox": INBOX} | self.uses
        return next((use for use, name in uses.items() if name == folder), folder)

    def chosen(self, named: str = "") -> tuple[list[str], list[object]]:
        """Give the folders that `in:` names, and IMAP criteria that narrow them to that.

        With no name, they are those with mail that was received or sent.
        """
        use = _ALIASES.get(named.lower(), named.lower())
        if "all" in self.uses and use in ("", "anywhere", "archive"):
            bins = [self.uses[one] for one in ("junk", "trash") if one in self.uses]
            narrowed = "-in:drafts -in:inbox -in:sent" if use == "archive" else "-in:drafts"
            return [self.uses["all"], *(bins if use == "anywhere" else ())], ["X-GM-RAW", narrowed]
        if use in ("", "anywhere"):
            left_out = ("drafts",) if use else ("drafts", "junk", "trash")
            kept = [name for name in self.names if self.use_of(name) not in left_out]
            return sorted(kept, key=lambda name: self.use_of(name) not in ("inbox", *_USES)), []
        if use in ("inbox", *_USES):
            return [name for name in self.names if self.use_of(name) == use], []
        wanted = plain(named)
        if found := [n for n in self.names if wanted in (plain(n), plain(re.split("[/.]", n)[-1]))]:
            return found, []
        raise ToolError(
            f"there is no such folder. These are: {shorten(', '.join(self.names), 600)}"
        )


def _holds_stubs(client: Imap, folder: str) -> bool:
    """Say whether a folder is one of Exchange's that hold no mail, such as its calendar."""
    client.select_folder(folder, readonly=True)
    return bool(client.search(["FROM", "Microsoft Exchange Server"]))


def append_once(client: Imap, folder: str, message: bytes, message_id: str, *flags: str) -> None:
    client.select_folder(folder, readonly=True)
    if not client.search(["HEADER", "Message-ID", message_id]):
        client.append(folder, message, flags)
