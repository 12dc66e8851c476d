"""Reading and writing text files, keeping the encoding and line ends that they were saved with."""

import hashlib
import os
import stat
from dataclasses import dataclass
from pathlib import Path

from recado_core.text.decoding import encoding_of
from recado_tools.tool import ToolError

LARGEST_FILE = 20 * 2**20


@dataclass(frozen=True)
class TextFile:
    text: str = ""  # with \n line ends, unless the file mixes kinds
    encoding: str = "utf-8"
    newline: str = "\n"
    whole: bool = True  # every byte was understood, so saving it again loses nothing

    def encode(self, text: str) -> bytes:
        """Encode `text` in this file's form."""
        if self.newline != "\n":
            text = text.replace("\r\n", "\n").replace("\n", self.newline)
        try:
            return text.encode(self.encoding)
        except UnicodeEncodeError:
            return text.encode()  # the old encoding has no room for the new text


def checksum(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:32]


def read_bytes(real: Path, limit: int = LARGEST_FILE) -> bytes:
    """Read a resolved path. Refuses pipes and devices, and a symlink swapped in since."""
    try:
        descriptor = os.open(real, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK)
    except FileNotFoundError:
        raise ToolError(f"{real.name} does not exist.") from None
    try:
        status = os.fstat(descriptor)
        if not stat.S_ISREG(status.st_mode) or real.resolve() != real:
            raise ToolError(f"{real.name} is not a regular file.")
        if status.st_size > limit:
            raise ToolError(f"{real.name} is over the limit of {limit // 2**20} MB.")
        with open(descriptor, "rb", closefd=False) as file:
            return file.read(limit)
    finally:
        os.close(descriptor)


def decode(content: bytes) -> TextFile | None:
    """Decode a file, or give None if it is not text."""
    text = content.decode(encoding := encoding_of(content), "replace")
    if "\0" in text:
        return None
    whole = "\ufffd" not in text or text.encode(encoding, "replace") == content
    if 0 < text.count("\r\n") == text.count("\n"):
        return TextFile(text.replace("\r\n", "\n"), encoding, "\r\n", whole)
    if "\r" in text and "\n" not in text:
        return TextFile(text.replace("\r", "\n"), encoding, "\r", whole)
    return TextFile(text, encoding, whole=whole)
