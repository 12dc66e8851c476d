"""Words as people type them on a keyboard that lacks their accents."""

import unicodedata

# Unicode takes these for letters of their own, and not for a letter with a mark.
_STROKED = str.maketrans(
    {"ø": "o", "ł": "l", "đ": "d", "ð": "d", "ħ": "h", "ı": "i", "æ": "ae", "œ": "oe", "þ": "th"}
)
_WRITTEN_OUT = str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue", "ø": "oe", "å": "aa"})


def bare(lower_case: str) -> str:
    """Take the accents off."""
    letters = unicodedata.normalize("NFKD", lower_case)
    if letters.isascii():
        return letters
    return "".join(c for c in letters if not unicodedata.combining(c)).translate(_STROKED)


def spellings(text: str) -> set[str]:
    """Give each way to type it with no accents, in lower case: Müller is muller or mueller."""
    folded = unicodedata.normalize("NFC", text.casefold())
    return {bare(one) for one in {folded, folded.translate(_WRITTEN_OUT)}}
