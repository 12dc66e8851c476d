"""Putting text from people, models and pages into Markdown so that it stays text."""

import re
import unicodedata

_SYNTAX = re.compile(r"[\\`*_\[\]<>#|~&!+=-]|(?<=\d)[.)]")


class Markdown(str):
    """Text that is already Markdown, and so is not escaped again."""


def literal(text: str) -> Markdown:
    return Markdown(_SYNTAX.sub(r"\\\g<0>", text))


def code_block(text: str, language: str = "") -> Markdown:
    fence = "`" * max(3, *(len(run) + 1 for run in re.findall("`*", text)))
    return Markdown(f"{fence}{language}\n{text}\n{fence}")


def visible(text: str) -> str:
    """Spell out control and direction characters, which could hide part of what is shown."""
    return "".join(
        c.encode("unicode_escape").decode()
        if c not in "\n\t" and unicodedata.category(c) in ("Cc", "Cf", "Zl", "Zp")
        else c
        for c in text
    )


def shorten(text: str, limit: int) -> str:
    """Cut a text to one line of at most `limit` characters."""
    line = " ".join(text.split())
    return line if len(line) <= limit else line[: limit - 1] + "…"
