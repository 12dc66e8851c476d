"""An item of news, from any source."""

import re
from dataclasses import dataclass


@dataclass(frozen=True)
class Story:
    title: str
    url: str
    about: str = ""  # the source's own words about it
    facts: str = ""  # such as its points or stars
    at: float | None = None


def is_link(url: str) -> bool:
    return len(url) <= 2000 and url.isprintable() and bool(re.fullmatch(r"https?://[^\s/]\S*", url))
