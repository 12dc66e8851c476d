"""Markdown, in pieces small enough to be recalled one by one."""

import re
import textwrap
from collections.abc import Iterator
from pathlib import Path

from recado_core.text.decoding import decode
from recado_memory.importing.entries import Bad, ImportedEntry, NotImportable

SUFFIXES = (".md", ".markdown")
_PIECE_CHARS = 600  # about what the embedder reads
_LARGEST_BYTES = 20_000_000
_HEADING = re.compile(r"#{1,6}\s+(.+)")


def read(path: Path) -> Iterator[ImportedEntry | Bad]:
    root = path if path.is_dir() else path.parent
    files = [
        file
        for file in (sorted(path.rglob("*")) if path.is_dir() else [path])
        if file.suffix.lower() in SUFFIXES
        and not file.is_dir()
        and not any(part.startswith(".") for part in file.relative_to(root).parts)
    ]
    if not files:
        raise NotImportable("it holds no Markdown files")
    for file in files:
        name = file.relative_to(root).as_posix()
        try:
            if (found := file.stat()).st_size > _LARGEST_BYTES:
                raise OSError("larger than 20 MB")
            text = "\n".join(decode(file.read_bytes()).splitlines())
        except OSError as error:
            yield Bad(name, error.strerror or str(error))
            continue
        for number, (heading, piece) in enumerate(_pieces(text), 1):
            yield ImportedEntry(
                id=f"{name}#{number}",
                text=piece,
                thread=name,
                topic=f"{file.stem} › {heading}" if heading else file.stem,
                at=found.st_mtime,
                dated_by_file=True,
            )


def _pieces(text: str) -> Iterator[tuple[str, str]]:
    heading, piece, fenced, alone = "", "", False, False
    for line in text.split("\n"):
        fenced ^= line.lstrip().startswith(("```", "~~~"))
        if not fenced and (found := _HEADING.fullmatch(line.strip())):
            if piece.strip() or alone:  # a heading with nothing under it may be the whole note
                yield (heading, piece.strip()) if piece.strip() else ("", heading)
            heading, piece, alone = found[1][:200], "", True
            continue
        for part in textwrap.wrap(line, _PIECE_CHARS) if len(line) > _PIECE_CHARS else [line]:
            if piece.strip() and len(piece) + len(part) > _PIECE_CHARS:
                yield heading, piece.strip()
                piece, alone = "", False
            piece += part + "\n"
    if piece.strip() or alone:
        yield (heading, piece.strip()) if piece.strip() else ("", heading)
