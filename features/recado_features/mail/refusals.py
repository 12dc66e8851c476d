"""Why a mail server refused, from what it said. The password is blamed last."""

import re

from recado_features.accounts.problems import Reason

_BY_WORDS: list[tuple[Reason, str]] = [
    # Exchange signs in, and then says the first of these to every command.
    (
        "imap_off",
        r"authenticated but not connected|imap.*(disabled|not enabled)|not enabled for imap",
    ),
    ("smtp_off", r"5\.7\.139|SmtpClientAuthentication"),
    ("busy", r"too many|\[(LIMIT|INUSE|OVERQUOTA|THROTTLED)\]|max\w* .*connections"),
    ("unreachable", r"\[(UNAVAILABLE|SERVERBUG)\]|temporar|try again later"),
    ("refused", r"\[AUTHENTICATIONFAILED\]|password|credentials|web browser"),
    ("busy", r"\[ALERT\]"),  # which is how Gmail says that there are too many connections
]


def reason_for(said: str) -> Reason | None:
    return next((reason for reason, words in _BY_WORDS if re.search(words, said, re.I)), None)
