"""What a file is, by its first bytes. Phones often get its name and its MIME type wrong."""

import re
from enum import StrEnum
from pathlib import PurePath

from recado_core.errors import Unreadable
from recado_core.text.catalogue import Phrase
from recado_core.text.decoding import decode, is_binary


class FileKind(StrEnum):
    PICTURE = "picture"
    RECORDING = "recording"
    PDF = "PDF"
    WORD = "Word"
    EXCEL = "Excel"  # or any other workbook
    SLIDES = "slides"
    OPEN_DOCUMENT = "OpenDocument"
    MAIL = "mail"
    CALENDAR = "calendar"
    SQLITE = "SQLite"
    TEXT = "text"


DOCUMENTS = (FileKind.PDF, FileKind.WORD, FileKind.EXCEL, FileKind.SLIDES, FileKind.OPEN_DOCUMENT)

_PICTURE = re.compile(
    rb"\xff\xd8\xff|\x89PNG|GIF8[79]a|RIFF....WEBP|BM....\0{4}|II\*\0|MM\0\*"
    rb"|....ftyp(avif|hei[cx]|mif1|hevc)",
    re.S,
)
_RECORDINGS = {
    "ogg": rb"OggS\0",
    "wav": rb"(RIF[FX]|RF64|BW64)....WAVE",
    "flac": rb"fLaC[\0\x80]",
    # Any MPEG layer and version, but for the two bytes that also begin UTF-16.
    "mp3": rb"ID3[\2-\4]|\xff[\xe2-\xe5\xf2-\xf7\xfa-\xfd]",
    "aac": rb"\xff[\xf0\xf1\xf8\xf9]|ADIF[\0-\x1f\x80-\x9f]",
    "amr": rb"#!AMR",
    "caf": rb"caff\0",
    "m4a": rb"....ftyp(M4[ABP]|F4[AB])",
    "aiff": rb"FORM....AIF[FC]",
    "au": rb"\.snd\0",
    "w64": rb"riff\x2e\x91\xcf\x11",
}
_SOUND_OR_VIDEO = {
    "mp4": rb"\0\0..(ftyp|moov|wide|free)",
    "webm": rb"\x1a\x45\xdf\xa3",
    "wma": rb"\x30\x26\xb2\x75",
}
_SOUND_SUFFIXES = (
    *(f".{suffix}" for suffix in _RECORDINGS),
    *(".oga", ".opus", ".mp2", ".mpga", ".m4b", ".m4r", ".3ga", ".mka", ".weba", ".wma", ".aif"),
    *(".ac3", ".ape", ".wv"),
)
_OLD_OFFICE = ("WordDocument", "PowerPoint Document", "Workbook")
_ZIPPED = {
    b"vnd.oasis.opendocument.spreadsheet": FileKind.EXCEL,
    b"vnd.oasis.opendocument.text": FileKind.OPEN_DOCUMENT,
    b"vnd.oasis.opendocument.presentation": FileKind.OPEN_DOCUMENT,
    b"ppt/presentation": FileKind.SLIDES,
    b"word/document": FileKind.WORD,
    b"xl/workbook": FileKind.EXCEL,
}
_PICTURE_SUFFIXES = (".jpg", ".jpeg", ".png", ".gif", ".webp", ".heic")
_BINARY_SUFFIXES = (*_PICTURE_SUFFIXES, ".pdf", ".docx", ".xlsx", ".ogg", ".opus", ".mp3", ".m4a")


def sound_format(content: bytes) -> str | None:
    """The usual suffix of a file that may hold sound."""
    formats = (_RECORDINGS | _SOUND_OR_VIDEO).items()
    return next((suffix for suffix, start in formats if re.match(start, content, re.S)), None)


def kind_of(content: bytes, name: str, *, sound: bool = False) -> FileKind:
    """Tell a file's kind. `sound` says that it was sent as audio. Raises `Unreadable`."""
    if _PICTURE.match(content):
        return FileKind.PICTURE
    is_named_as_sound = name.lower().endswith(_SOUND_SUFFIXES)
    if found := sound_format(content):
        if found in _RECORDINGS or sound or is_named_as_sound:
            return FileKind.RECORDING
        raise Unreadable.of("cause_video")
    if content[:1024].lstrip().startswith(b"%PDF-"):
        return FileKind.PDF
    if content.startswith(b"SQLite format 3\0"):
        return FileKind.SQLITE
    if content.startswith(b"\xd0\xcf\x11\xe0"):
        if "EncryptedPackage".encode("utf-16-le") in content:
            raise Unreadable.of("cause_document_password")
        # A Word file or slides may hold a workbook, for a chart.
        streams = (name for name in _OLD_OFFICE if f"{name}\0".encode("utf-16-le") in content)
        if next(streams, None) == "Workbook":
            return FileKind.EXCEL
        raise Unreadable.of("cause_office")
    if content.startswith(b"PK\3\4"):  # a ZIP file lists its members' names as they are
        for member, kind in _ZIPPED.items():
            if member in content:
                return kind
    if (sound or is_named_as_sound) and is_binary(content[:4096]):
        return FileKind.RECORDING  # it may begin with padding or a tag, so the decoder decides
    if sound or PurePath(name).suffix.lower() in _BINARY_SUFFIXES:
        raise Unreadable(Phrase("cause_damaged") if content else Phrase("cause_empty"))
    if is_binary(content):
        is_text = name.lower().endswith((".txt", ".csv", ".tsv"))
        raise Unreadable(Phrase("cause_damaged") if is_text else Phrase("cause_kind"))
    if decode(content[:200]).lstrip().upper().startswith("BEGIN:VCALENDAR"):
        return FileKind.CALENDAR
    return FileKind.MAIL if name.lower().endswith(".eml") else FileKind.TEXT
