"""From bytes to text, for files, pages and mail alike."""

import codecs
import encodings.aliases

_MARKS = (codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)

# Among fewer candidates, a file of a few words is guessed right more often.
_CANDIDATES = (
    *("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be"),
    *(f"cp{page}" for page in range(1250, 1257)),
    *("cp932", "gb18030", "big5", "cp949"),
)
# As in a browser, these labels mean the larger character sets that grew out of them.
_SUPERSETS = {
    "ascii": "cp1252",
    "latin_1": "cp1252",
    "gb2312": "gb18030",
    "gbk": "gb18030",
    "shift_jis": "cp932",
    "euc_kr": "cp949",
    "utf_8": "utf-8-sig",
}


def encoding_of(content: bytes) -> str:
    if content.isascii() and b"\0" not in content:
        return "utf-8"  # the detector takes 35 MiB, which a process at rest should not hold
    import chardet

    found = chardet.detect(
        content, max_bytes=len(content), include_encodings=_CANDIDATES, compat_names=False
    )
    return found["encoding"] or "utf-8"


def decode(content: bytes, declared: str | None = None) -> str:
    """Turn bytes into text. `declared` is the charset that HTTP, MIME or a page names.

    As in a browser, a byte order mark outranks that label, and the label outranks a guess.
    """
    label = encodings.normalize_encoding((declared or "").lower())
    name = "" if content.startswith(_MARKS) else encodings.aliases.aliases.get(label, label)
    try:
        return content.decode(_SUPERSETS.get(name, name), "replace")
    except (LookupError, ValueError):  # there is no label, or it names no character set
        return content.decode(encoding_of(content), "replace")


def is_binary(content: bytes) -> bool:
    """Say whether bytes hold no text. Only UTF-16 has zero bytes and is text."""
    return b"\0" in content and not encoding_of(content[:4096]).startswith("utf-16")
