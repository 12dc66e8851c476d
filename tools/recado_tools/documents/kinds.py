"""What a file is, by its first bytes. Phones often get its name and its MIME type wrong."""

import re
from enum import StrEnum
from pathlib import PurePath

from recado_tools.parsing.errors import Unreadable


class Kind(StrEnum):
    PICTURE = "picture"
    RECORDING = "recording"
    PDF = "PDF"
    WORD = "Word"
    EXCEL = "Excel"
    SQLITE = "SQLite"
    TEXT = "text"


DOCUMENTS = (Kind.PDF, Kind.WORD, Kind.EXCEL)

_PICTURE = re.compile(
    rb"\xff\xd8\xff|\x89PNG|GIF8[79]a|RIFF....WEBP|BM....\0{4}|II\*\0|MM\0\*|....ftypavif", re.S
)
_RECORDINGS = {
    "ogg": rb"OggS\0",
    "wav": rb"RIFF....WAVE",
    "flac": rb"fLaC[\0\x80]",
    "mp3": rb"ID3[\2-\4]|\xff[\xe2\xe3\xf2\xf3\xfa\xfb]",
    "aac": rb"\xff[\xf1\xf9]",
    "amr": rb"#!AMR",
    "caf": rb"caff\0",
    "m4a": rb"....ftypM4[AB]",
}
_SOUND_OR_VIDEO = {"mp4": rb"\0\0..ftyp", "webm": rb"\x1a\x45\xdf\xa3"}
_PICTURE_SUFFIXES = (".jpg", ".jpeg", ".png", ".gif", ".webp")
_BINARY_SUFFIXES = (*_PICTURE_SUFFIXES, ".pdf", ".docx", ".xlsx", ".ogg", ".opus", ".mp3", ".m4a")


def sound_format(content: bytes) -> str | None:
    """The usual suffix of a file that may hold sound."""
    formats = (_RECORDINGS | _SOUND_OR_VIDEO).items()
    return next((suffix for suffix, start in formats if re.match(start, content, re.S)), None)


def kind_of(content: bytes, name: str, *, sound: bool = False) -> Kind:
    """`sound` says that it was sent as audio. Raises `Unreadable`."""
    if _PICTURE.match(content):
        return Kind.PICTURE
    if re.match(rb"....ftyp(hei[cx]|mif1|hevc)", content, re.S):
        raise Unreadable("HEIC pictures are not supported; send it as a photo, or as a JPEG")
    if found := sound_format(content):
        if found in _RECORDINGS or sound or name.lower().endswith(".m4a"):
            return Kind.RECORDING
        raise Unreadable("videos are not supported")
    if content[:1024].lstrip().startswith(b"%PDF-"):
        return Kind.PDF
    if content.startswith(b"SQLite format 3\0"):
        return Kind.SQLITE
    if content.startswith(b"\xd0\xcf\x11\xe0"):
        raise Unreadable("it is an old or locked Office file; save it as .docx or .xlsx, unlocked")
    # A ZIP file lists its members' names as they are. Slides may hold a workbook, for a chart.
    if content.startswith(b"PK\3\4") and b"ppt/presentation" not in content:
        for member, kind in ((b"word/document", Kind.WORD), (b"xl/workbook", Kind.EXCEL)):
            if member in content:
                return kind
    if sound or PurePath(name).suffix.lower() in _BINARY_SUFFIXES:
        raise Unreadable("it is damaged" if content else "it is empty")
    if b"\0" in content and not content.startswith((b"\xff\xfe", b"\xfe\xff")):
        is_text = name.lower().endswith((".txt", ".csv", ".tsv"))
        raise Unreadable("it is damaged" if is_text else "that kind of file is not supported")
    return Kind.TEXT
