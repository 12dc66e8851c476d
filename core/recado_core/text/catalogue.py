"""Every word that a person reads or types. A language is a set of files, and nothing else.

An entry is a message; a table of messages by plural form, chosen by `count`; or a list of words.
The forms are Unicode's. A table may add `1`, for where "one" also covers 21, as in Russian.

A value may be a `Phrase`, or an error that holds one. It is then said in the same language.
"""

import errno
import functools
import tomllib
from datetime import datetime
from decimal import Decimal
from pathlib import Path
from typing import Any, Self

from recado_core import installed
from recado_core.text import letters
from recado_core.text.markdown import Markdown, literal

FALLBACK = "en"  # for whatever a language lacks
_SYSTEM_ERRORS = {
    errno.ENOSPC: "cause_no_space",
    errno.EACCES: "cause_no_permission",
    errno.ENOENT: "cause_no_file",
}
_OWN = Path(__file__).parents[1] / "texts"


class Phrase(str):
    """A text in English that keeps its key and values, so that it can be said in any language."""

    key: str
    values: dict[str, object]

    def __new__(cls, key: str, /, **values: object) -> Self:
        phrase = super().__new__(cls, label(key, FALLBACK, **values))
        phrase.key, phrase.values = key, values
        return phrase

    def __str__(self) -> Self:
        return self  # so that `str(error)` keeps the key

    def __getnewargs_ex__(self) -> tuple[tuple[str], dict[str, object]]:
        return (self.key,), self.values


@functools.cache
def languages() -> tuple[str, ...]:
    found = {file.stem for file in (_OWN / "language").glob("*.toml")}
    return (FALLBACK, *sorted(found - {FALLBACK}))


def language_of(reported: str | None) -> str:
    """Pick our language from what an app reports, such as pt-BR."""
    code = (reported or "").replace("_", "-").partition("-")[0].lower()
    return code if code in languages() else FALLBACK


@functools.cache
def entries(language: str) -> dict[str, Any]:
    """Of two entries with one key the first counts, so no other package can reword ours."""

    found: dict[str, Any] = {}
    for folder in (_OWN, *(feature / "texts" for feature in installed.folders())):
        for file in sorted(folder.rglob(f"{language}.toml")):
            found = tomllib.loads(file.read_text(encoding="utf-8-sig")) | found
    return found


def entry(key: str, language: str) -> Any:
    own = entries(language)
    return own[key] if key in own else entries(FALLBACK)[key]


def label(key: str, language: str, /, **values: object) -> str:
    """Plain text, for buttons and menus."""
    return _filled(key, language, _translated(values, language))


def _filled(key: str, language: str, values: dict[str, object]) -> str:
    if isinstance(template := entry(key, language), dict):
        from babel import Locale

        count = Decimal(str(values["count"]).replace("\\", ""))
        form = Locale.parse(language).plural_form(count)
        template = template.get(str(count)) or template.get(form) or template["other"]
    return str(template.format(**values))


def text(key: str, language: str, /, **values: object) -> Markdown:
    """A message. Values are shown literally, unless they are `Markdown`."""
    escaped: dict[str, object] = {
        name: value if isinstance(value, Markdown) else literal(str(value))
        for name, value in _translated(values, language).items()
    }
    return Markdown(_filled(key, language, escaped))


def _translated(values: dict[str, object], language: str) -> dict[str, object]:
    return {name: _said(value, language) for name, value in values.items()}


def _said(value: object, language: str) -> object:
    words = cause_of(value) if isinstance(value, Exception) else value
    return label(words.key, language, **words.values) if isinstance(words, Phrase) else words


def cause_of(error: Exception) -> str:
    """Say what went wrong, as a `Phrase` if we have words for it, and with no file's path."""
    if isinstance(error, OSError) and error.errno in _SYSTEM_ERRORS:
        return Phrase(_SYSTEM_ERRORS[error.errno])
    words = str(getattr(error, "strerror", None) or error)
    return words if isinstance(words, Phrase) else words.rstrip(".")


def dated(key: str, language: str, moment: datetime) -> str:
    """The entry is a pattern of Unicode's, such as `EEE d MMM`."""
    from babel.dates import format_datetime

    return format_datetime(moment, entry(key, language), locale=language)


def english_name(language: str) -> str:
    """Name a language in English, for a model."""
    return str(entry("language_in_english", language))


def plain(given: str) -> str:
    """Put words in lower case, with no accents and single spaces: the form in which typed words
    compare.
    """
    return " ".join(letters.bare(given[:200].replace("–", "-").lower()).lower().split())


@functools.cache
def typed_by(key: str, chosen: tuple[str, ...]) -> tuple[str, ...]:
    """The words of the list `typed_KEY`, in these languages."""
    return tuple(
        dict.fromkeys(plain(word) for one in chosen for word in entry(f"typed_{key}", one))
    )


def typed(key: str, language: str | None = None) -> tuple[str, ...]:
    """The words of the list `typed_KEY`, in every language.

    Name one where a word could mean something else in another. The fallback's always count.
    """
    return typed_by(key, (FALLBACK, language) if language else languages())


def means(key: str, given: str, language: str | None = None) -> bool:
    return plain(given) in typed(key, language)
