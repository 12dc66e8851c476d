"""All that the gateway stores."""

from recado_bot import replays
from recado_core.storage.declared import Backup, Because, Data, wordless

_BRIEF = Because("It lasts a minute.")

DATA = [
    wordless("events already taken in", "seen:*", lasts="until 5,000 newer ones have come"),
    wordless("adapters' notebooks", "adapter:*", lasts="as long as its adapter needs it"),
    wordless("strangers who were told", "stranger:*", "knocked:*", "knocks:cards", lasts="a week"),
    wordless("hints and mentions", "hint:*", "called:*", lasts="a week at most"),
    Data(
        name="a group's messages whose mention may follow",
        keys=("held:*",),
        forget=_BRIEF,
        link=_BRIEF,
        unlink=_BRIEF,
        export=_BRIEF,
        retention=_BRIEF,
        backup=Backup.NEVER,
    ),
    wordless("messages that may be edited", "taken:*", lasts="a week"),
    wordless("threads that the bot is in", "in-thread:*", lasts="a month"),
    wordless("guesses at a link code", "link:guesses:*", lasts="an hour"),
    wordless(
        "Matrix's keys", folders=("files/matrix",), lasts="for ever", backup=Backup.WITH_SECRETS
    ),
    replays.DATA,
]
