"""An answer as it should be read aloud. These run in a parser's process."""

import re
import unicodedata
from collections.abc import Iterator

from recado_core.text import urls
from recado_features.documents import outline

_LONGEST = 1800  # about two minutes. The text has the rest
_SURE, _FEWEST_LETTERS = 0.8, 12


def prepare(markdown: bytes, *, usual: str) -> tuple[str, str]:
    """The words, and their language. Where that is unclear it is the person's `usual` one."""
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    words = words_of(markdown.decode())
    identifier = LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
    language, chance = identifier.classify(words)
    in_latin = [unicodedata.name(c, "").startswith("LATIN") for c in words if c.isalpha()]
    is_clear = not any(in_latin) or (chance >= _SURE and len(in_latin) >= _FEWEST_LETTERS)
    return words, language if in_latin and is_clear else usual


def words_of(markdown: str) -> str:
    lines = (_sayable(line) for line in "".join(_pieces(outline.of(markdown))).split("\n"))
    said = " ".join(
        line + "." * line[-1].isalnum() for line in lines if any(map(str.isalnum, line))
    )
    if len(said) > _LONGEST:
        said = said[: said.rfind(". ", 0, _LONGEST) + 1 or _LONGEST]
    return said


def _pieces(node: outline.Node) -> Iterator[str]:
    if node["kind"] not in ("fence", "code_block", "image", "s"):
        yield node["text"]
        for child in node["children"]:
            yield from _pieces(child)
        ends_line = node["kind"] in ("paragraph", "heading", "tr", "softbreak", "hardbreak")
        yield "\n" if ends_line else ", " if node["kind"] in ("td", "th") else ""


def _sayable(line: str) -> str:
    for url in sorted(filter(urls.is_link, urls.find(line)), key=len, reverse=True):
        line = line.replace(url, "")
    line = re.sub(r"\[\d+\]|[*_#`|†~]|\(\s*\)", " ", line)
    pictures = ("So", "Cf", "Sk")
    kept = (c for c in line if c == "°" or unicodedata.category(c) not in pictures)
    return re.sub(r" ([.,])", r"\1", " ".join("".join(kept).replace("\ufe0f", "").split())).strip(
        " ,:"
    )
