"""All that the gateway stores. None of it is walked, since none holds what a person said."""

from recado_core.storage.declared import wordless

DATA = [
    wordless("events already taken in", "seen:*", lasts="until 5,000 newer ones have come"),
    wordless("adapters' notebooks", "adapter:*", lasts="as long as its adapter needs it"),
    wordless("strangers who were told", "stranger:*", "knocked:*", "knocks:cards", lasts="a week"),
    wordless("hints and albums", "hint:*", "album:*", lasts="a day"),
    wordless("guesses at a link code", "link:guesses:*", lasts="an hour"),
    wordless("Matrix's keys", folders=("files/matrix",), lasts="for ever"),
]
