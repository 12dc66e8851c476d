"""Finding URLs in text, and remembering them by short digests."""

import hashlib
import re
from collections.abc import Iterator
from urllib.parse import unquote

_URL = re.compile(
    r"""(?<![\w.-])(?:https?://[^\s<>"`]+|(?:[a-z0-9-]{1,63}\.){1,8}[a-z0-9]{1,24}(?:[:/?][^\s<>"`]*)?)""",
    re.IGNORECASE,
)
_CLOSERS = {")": "(", "]": "["}


def _without_surroundings(url: str) -> str:
    """Cut at a bracket that the URL did not open, and drop the sentence's punctuation."""
    depth = dict.fromkeys(_CLOSERS.values(), 0)
    for position, character in enumerate(url):
        if character in depth:
            depth[character] += 1
        elif character in _CLOSERS:
            depth[_CLOSERS[character]] -= 1
            if depth[_CLOSERS[character]] < 0:
                url = url[:position]
                break
    return url.rstrip(".,;:!?'*")


def spans(text: str) -> Iterator[tuple[int, int]]:
    position = 0
    while found := _URL.search(text, position):
        position = found.start() + max(len(_without_surroundings(found[0])), 1)
        yield found.start(), position


def find(text: str) -> list[str]:
    """Find the addresses in a text, with or without a scheme, since people leave it out."""
    return list(dict.fromkeys(text[start:end] for start, end in spans(text)))


def is_link(url: str) -> bool:
    """A bare name such as Node.js is not, but the apps make one of www. and of paths."""
    has_path = "/" in url or url.lower().startswith("www.")
    return has_path and bool(re.search(r"://|\.[a-zA-Z]{2}", url))


def exact(url: str) -> str:
    """Equal only for URLs that can carry no different information."""
    bare = re.sub(r"(?i)^https?://", "", url.strip()).removesuffix("/")
    # Only the host's name is blind to case. A user's name, a path and a query are sent as typed.
    plain = re.sub(r"^([^/\\?#]*@)?([^/\\?#]*)", lambda m: (m[1] or "") + m[2].lower(), bare)
    return hashlib.sha256(plain.encode()).hexdigest()[:16]


def loose(url: str) -> str:
    """Equal also after the changes that a service makes when it echoes a URL."""
    return exact(unquote(url).lower().partition("#")[0].rstrip("/"))
