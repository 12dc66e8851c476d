"""How much a backup holds, so that one with much less never takes another's place unasked."""

import json
import tarfile
from dataclasses import dataclass, field
from pathlib import Path

from recado_cli.backups import archive, keys
from recado_memory import shelves

_FEW_RECORDS, _FEW_FILES = 20, 5  # so many come and go in ordinary use


@dataclass
class Contents:
    keys: int = 0
    memories: int = 0
    files: int = 0
    erased: int = 0  # memories, ever
    missed: list[str] = field(default_factory=list)

    def __str__(self) -> str:
        return f"{self.keys:,} records, {self.memories:,} memories and {self.files:,} files"

    def count_key(self, line: bytes) -> None:
        self.keys += 1
        if (key := json.loads(line))["key"] == shelves.ERASURES:
            self.erased = sum(map(int, keys.as_dict(key).values()))
        elif key["key"].startswith(shelves.RECORD):
            self.memories += len(keys.as_dict(key))

    def is_much_less_than(self, other: "Contents", *, unless_erased: bool = False) -> bool:
        """Say whether it holds under half of any one kind.

        With `unless_erased`, what people erased is no loss.
        """
        erased = max(self.erased - other.erased, 0) * unless_erased
        forgot_most = 2 * erased >= other.memories > 0  # and its history and traces went too
        return (
            2 * (self.memories + erased) < other.memories
            or 2 * self.files + _FEW_FILES < other.files
            or (2 * self.keys + _FEW_RECORDS < other.keys and not forgot_most)
        )


def of(path: Path) -> Contents:
    """Count what an archive holds. Of a damaged one, it counts as much as can be read."""
    found = Contents()
    try:
        with tarfile.open(path) as tar:
            for member in tar:
                if member.name == "redis.jsonl":
                    for line in tar.extractfile(member) or ():
                        found.count_key(line)
                elif member.name == archive.OLD_MEMORIES:
                    found.memories = sum(1 for _ in tar.extractfile(member) or ())
                elif (member.isreg() or member.islnk()) and "/" in member.name:
                    found.files += 1
    except archive.UNREADABLE as error:
        found.missed.append(f"{path}: {error}")
    return found
