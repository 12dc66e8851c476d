"""Finding a mail's thread.

Several providers cannot search in References. So mails that may belong are gathered in other ways
too, and their own headers then say which do.
"""

import imaplib
import logging
import re

from recado_features.mail import criteria
from recado_features.mail.folders import INBOX
from recado_features.mail.mailbox import HEADERS, Criteria, Mail, Mailbox
from recado_tools.formats import mail

log = logging.getLogger(__name__)

_MOST_FOLDERS, _LATEST, _MOST_CANDIDATES = 40, 200, 1000


def of(box: Mailbox, asked: Mail) -> list[Mail]:
    """List a mail's whole thread, oldest first. Only their headers are fetched."""
    main = (INBOX, *(box.folders.uses.get(use) for use in ("sent", "archive", "all")))
    folders, narrowed = box.folders.chosen()
    candidates = []
    for folder in folders[:_MOST_FOLDERS]:
        box.open(folder)
        uids = _likely(box, asked, narrowed)[-_MOST_CANDIDATES:]
        uids += box.search(narrowed, latest=_LATEST) if folder in main else []
        candidates += box.fetch(sorted(set(uids)), HEADERS)
    thread, known = {asked.message_id or asked.id: asked}, {asked.message_id, *asked.answers} - {""}
    while more := [
        one
        for one in candidates
        if (one.message_id or one.id) not in thread
        and (known & {one.message_id, *one.answers} or one.thread == asked.thread != 0)
    ]:
        for one in more:
            thread[one.message_id or one.id] = one
            known |= {one.message_id, *one.answers} - {""}
    return sorted(thread.values(), key=lambda one: one.at)


def _likely(box: Mailbox, asked: Mail, narrowed: Criteria) -> list[int]:
    """Search in the open folder, in as many ways as the server takes."""
    ids = [*asked.answers[:1], *asked.answers[1:][-30:], *filter(None, [asked.message_id])]
    certain: list[Criteria] = [["HEADER", "Message-ID", one] for one in ids]
    certain += [["X-GM-THRID", asked.thread]] if asked.thread else []
    words = re.findall(r"\w{3,}", mail.bare_subject(asked.header("subject")))
    word = max(words, key=lambda one: (one.isascii(), len(one)), default="")
    by_subject: list[Criteria] = [["SUBJECT", word]] if word else []
    names = ("References", "In-Reply-To")
    by_links: list[Criteria] = [["HEADER", name, one] for one in ids[:1] for name in names]
    for doubtful in ([*by_subject, *by_links], by_subject, by_links):
        try:
            return _any_of(box, [*certain, *doubtful], narrowed)
        except imaplib.IMAP4.abort:
            raise
        except imaplib.IMAP4.error as error:
            log.debug("A server cannot search for a thread in that way: %s", error)
    return _any_of(box, certain, narrowed)


def _any_of(box: Mailbox, keys: list[Criteria], narrowed: Criteria) -> list[int]:
    either = criteria.either([[key] for key in keys])
    return box.search([*narrowed, *criteria.flat(either)]) if either else []
