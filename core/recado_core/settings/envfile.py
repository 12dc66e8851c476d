"""Reading `.env` files as people really save them, and changing them with nothing else lost."""

import io
import re
from collections.abc import Mapping
from pathlib import Path

from dotenv.parser import parse_stream

from recado_core.errors import SetupError
from recado_core.storage import atomic
from recado_core.text.decoding import decode

_CURLY_QUOTES = ("“”", "‘’")  # what word processors and phones turn quotes into


def read_env_text(path: Path) -> str:
    try:
        raw = path.read_bytes()
    except (FileNotFoundError, IsADirectoryError, NotADirectoryError):
        return ""  # a folder named .env is someone's virtual environment
    except OSError as error:
        raise SetupError(f"Cannot read {path}: {error.strerror}.") from None
    return decode(raw)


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


def update_env_file(path: Path, changes: Mapping[str, str | None]) -> None:
    """Set names, or remove those given None. The file is replaced whole, and ends up private."""
    left, text = dict(changes), ""
    for line in parse_stream(io.StringIO(read_env_text(path), newline=None)):
        source = line.original.string
        if line.key is None or line.key not in changes:
            text += source
            continue
        text += source[: len(source) - len(source.lstrip())]  # the blank lines before it
        if (value := left.pop(line.key, None)) is not None:
            exported = "export " if source.lstrip().startswith("export ") else ""
            text += exported + _assignment(line.key, value)
    if text and not text.endswith("\n"):
        text += "\n"
    text += "".join(_assignment(name, value) for name, value in left.items() if value is not None)
    try:
        atomic.write(path.resolve(), text.encode(), private=True)
    except OSError as error:
        raise SetupError(f"Cannot write {path}: {error.strerror}.") from None


def _assignment(name: str, value: str) -> str:
    if not re.fullmatch(r"[\w@%+=:,./-]*", value, re.ASCII):
        value = "'" + value.replace("\\", "\\\\").replace("'", "\\'") + "'"
    return f"{name}={value}\n"
