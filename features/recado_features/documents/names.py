"""A file's name, as a person would write it."""

import re
import unicodedata

_LONGEST_BYTES = 120


def readable(title: str, suffix: str) -> str:
    """Make a file name with nothing that a file system, or a chat app, would refuse or misread."""
    shown = "".join(" " if unicodedata.category(c)[0] == "C" else c for c in title)
    words = re.sub(r'[\\/:*?"<>|]', " ", shown.strip().removesuffix(suffix)).split()
    while len(words) > 1 and len(" ".join(words).encode()) > _LONGEST_BYTES:
        words.pop()
    name = " ".join(words).encode()[:_LONGEST_BYTES].decode(errors="ignore").strip(". ")
    return f"{name or 'Recado'}{suffix}"
