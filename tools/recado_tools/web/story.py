"""An item of news, from any source."""

import html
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


def without_html(markup: str, chars: int) -> str:
    spaced = re.sub(r"(?i)<(?:p|br|li|div)\b", r" \g<0>", markup[: 20 * chars])
    return " ".join(html.unescape(re.sub(r"</?[a-zA-Z][^<>]*>", "", spaced)).split())[:chars]
