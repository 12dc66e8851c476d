"""Where a coordinator's specialists leave what they found."""

import json
from dataclasses import dataclass

from recado_core.identity.ids import TurnId
from recado_core.storage.records import Record, Text
from recado_core.storage.store import Batch, Store
from recado_core.transcript import Provenance
from recado_memory.trimming import clip

_NOTES_CHARS = 22_000


class Finding(Record):
    turn: TurnId
    text: Text
    failed: bool
    provenance: Provenance


@dataclass(frozen=True)
class Board:
    call: str
    questions: list[str]
    findings: dict[int, Finding]

    def notes(self) -> str:
        share = _NOTES_CHARS // len(self.questions)
        return "\n\n".join(
            clip(f"## {self.questions[number]}\n{'[Failed] ' * found.failed}{found.text}", share)
            for number, found in sorted(self.findings.items())
        )


def _key(coordinator: TurnId) -> str:
    return f"findings:{coordinator}"


def open_board(batch: Batch, coordinator: TurnId, call: str, questions: list[str]) -> None:
    batch.add("HSET", _key(coordinator), "call", call, "questions", json.dumps(questions))


def add(batch: Batch, coordinator: TurnId, number: int, finding: Finding) -> None:
    batch.add("HSET", _key(coordinator), number, finding.dump())
    # It outlasts any coordinator, and clears away what is left if that has just ended.
    batch.add("EXPIRE", _key(coordinator), 30 * 86_400)


async def load(store: Store, coordinator: TurnId) -> Board | None:
    stored = await store.redis.hgetall(_key(coordinator))
    if "call" not in stored:
        return None
    found = {int(name): Finding.load(value) for name, value in stored.items() if name.isdigit()}
    return Board(stored["call"], json.loads(stored["questions"]), found)


def close(batch: Batch, coordinator: TurnId) -> None:
    batch.add("DEL", _key(coordinator))
