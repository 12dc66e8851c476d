"""Mail that waits for an answer: the person's to give, or someone else's."""

import functools
import re
from collections.abc import Sequence
from datetime import datetime

from recado_features.mail import searching
from recado_features.mail.folders import INBOX
from recado_features.mail.mailbox import Mail, Mailbox
from recado_features.mail.queries import Answers, Condition, Joined, Query, Since, Words
from recado_tools.formats import mail

_NO_ONE = re.compile(
    r"(?i)no[-_.]?reply|do[-_.]?not[-_.]?reply|notif|newsletter|mailer-daemon|bounce"
)


def is_automatic(found: Mail) -> bool:
    """Say whether a machine wrote it, as it does an out-of-office reply."""
    return found.header("auto-submitted").lower() not in ("", "no") or bool(
        found.header("x-autoreply") or found.header("precedence").lower() == "auto_reply"
    )


def to_answer(
    box: Mailbox, since: datetime, watched: Sequence[Condition]
) -> list[tuple[int, Mail]]:
    """List the recent mail that seems to want an answer, each with how much it does."""
    sent = searching.search(box, Query(Since(since), "sent"), 100).newest
    answered = {earlier for one in sent for earlier in one.answers}
    has_written_to, found = functools.cache(box.has_written_to), []
    for one in searching.search(box, Query(Since(since), INBOX), 150).newest:
        is_open = r"\answered" not in one.flags and one.message_id not in answered
        answered |= {*one.answers}  # a thread counts once, by its newest
        if is_open and (urge := _urge(one, box.address)):
            sender = min(one.addresses("from"))
            matters = r"\flagged" in one.flags or any(wanted.holds(one) for wanted in watched)
            if not matters and (is_automatic(one) or _NO_ONE.search(sender.partition("@")[0])):
                continue
            is_known = matters or has_written_to(sender)
            if is_known or not _is_to_many(one):
                found.append((urge + is_known, one))
            elif _asks(one):  # a school sends its questions by a list too
                found.append((0, one))
    return found


def _is_to_many(found: Mail) -> bool:
    is_bulk = found.header("precedence").lower() in ("bulk", "list", "junk")
    return is_bulk or bool(found.header("list-id") or found.header("list-unsubscribe"))


def _asks(found: Mail) -> bool:
    words = f"{found.header('subject')} {mail.preview(found.start, 1500)}"
    return bool(re.search(r"[?؟](?![\w=])|？", words))


def _urge(found: Mail, own: str) -> int:
    """Weigh a mail to the person by whether it asks, is unread or is flagged."""
    senders = found.addresses("from")
    if not senders or own in senders or own in found.addresses("cc") - found.addresses("to"):
        return 0
    return 2 * _asks(found) + (r"\seen" not in found.flags) + 2 * (r"\flagged" in found.flags)


def last_sent(box: Mailbox, address: str, since: datetime) -> Mail | None:
    to_them = Joined("or", (Words(address, "to"), Words(address, "cc")))
    sent = searching.search(box, Query(Joined("and", (Since(since), to_them)), "sent"), 20).newest
    return next((one for one in sent if address in one.addresses("to", "cc")), None)


def written_by(box: Mailbox, address: str, since: datetime) -> list[Mail]:
    """List what someone has written since then, newest first, even if it is in Junk or Trash."""
    theirs = Joined("and", (Since(since), Words(address, "from")))
    found = searching.search(box, Query(theirs, "anywhere"), 50).newest
    return [one for one in found if address in one.addresses("from") and not is_automatic(one)]


def answered_by_another(box: Mailbox, message_id: str, subject: str, since: datetime) -> list[Mail]:
    """List the replies to a mail, from whatever address, such as a colleague's or a private one."""
    replies = Query(Joined("and", (Since(since), Answers(message_id, subject))), "anywhere")
    found = searching.search(box, replies, 20).newest if message_id else []
    return [
        one for one in found if box.address not in one.addresses("from") and not is_automatic(one)
    ]


def is_answer(found: Mail, message_id: str, subject: str) -> bool:
    """Say whether a mail answers one of ours. If we know of none, any mail does."""
    is_same = mail.bare_subject(found.header("subject")) == mail.bare_subject(subject)
    return not message_id or message_id in found.answers or is_same
