"""Reading `.env` files as people really save them."""

import codecs
import io
from pathlib import Path

from dotenv.parser import parse_stream

from recado_core.errors import SetupError

_CURLY_QUOTES = ("“”", "‘’")  # what word processors and phones turn quotes into


def read_env_text(path: Path) -> str:
    try:
        raw = path.read_bytes()
    except (FileNotFoundError, IsADirectoryError, NotADirectoryError):
        return ""  # a folder named .env is someone's virtual environment
    except OSError as error:
        raise SetupError(f"Cannot read {path}: {error.strerror}.") from None
    if raw.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return raw.decode("utf-16", "replace")
    try:
        return raw.decode("utf-8-sig")
    except UnicodeDecodeError:
        return raw.decode("cp1252", "replace")


def read_env_file(path: Path) -> dict[str, str]:
    values = {}
    for line in parse_stream(io.StringIO(read_env_text(path), newline=None)):
        if line.error or (line.key and line.value is None) or "\0" in line.original.string:
            source = line.original.string
            number = line.original.line + source[: len(source) - len(source.lstrip())].count("\n")
            raise SetupError(f"{path}, line {number}: write NAME=value, and close any quote.")
        if line.key and line.value is not None:
            value = line.value.strip()
            values[line.key] = value[1:-1] if value[:1] + value[-1:] in _CURLY_QUOTES else value
    return values
