"""Where a coordinator's specialists leave their notes, in one round or two."""

import json
from dataclasses import dataclass, field

from recado_core.identity.ids import TurnId
from recado_core.storage.records import Record, Text, Value
from recado_core.storage.store import Batch, Store
from recado_core.transcript import Provenance
from recado_memory.trimming import clip

_NOTES_CHARS = 22_000


class Notes(Record):
    turn: TurnId
    text: Text
    failed: bool
    provenance: Provenance
    findings: tuple[str, ...] = ()  # their ids
    read: tuple[Text, ...] = ()  # addresses
    departures: tuple[Text, ...] = ()  # what it searched for or opened, for the person to see
    steps: int = 0
    usd: float = 0


class Round(Value):
    """One call of `delegate`, and what each of its specialists may use."""

    call: str
    first: int = 0  # the number of its first question
    steps: int | None = None
    usd: float | None = None
    until: float | None = None


@dataclass(frozen=True)
class Board:
    rounds: list[Round] = field(default_factory=list)
    questions: list[str] = field(default_factory=list)
    notes: dict[int, Notes] = field(default_factory=dict)
    doing: dict[int, str] = field(default_factory=dict)  # in the asker's language

    @property
    def stored_questions(self) -> str | None:
        return json.dumps(self.questions) if self.questions else None

    @property
    def departures(self) -> list[str]:
        return [one for notes in self.notes.values() for one in notes.departures]

    def written(self, first: int = 0) -> str:
        share = _NOTES_CHARS // max(len(self.questions) - first, 1)
        return "\n\n".join(
            clip(f"## {self.questions[number]}\n{'[Failed] ' * notes.failed}{notes.text}", share)
            for number, notes in sorted(self.notes.items())
            if number >= first
        )


def key(coordinator: TurnId) -> str:
    return f"findings:{coordinator}"


def open_round(
    batch: Batch, coordinator: TurnId, rounds: list[Round], questions: list[str]
) -> None:
    """Open a round of research. Both lists have those of the earlier round too."""
    listed = json.dumps([one.model_dump() for one in rounds])
    fields = ("call", rounds[0].call, "rounds", listed, "questions", json.dumps(questions))
    batch.add("HSET", key(coordinator), *fields)


def add(batch: Batch, coordinator: TurnId, number: int, notes: Notes) -> None:
    _set(batch, coordinator, str(number), notes.dump())


def note_doing(batch: Batch, coordinator: TurnId, number: int, doing: str) -> None:
    _set(batch, coordinator, f"doing:{number}", doing)


async def wants_showing(batch: Batch, coordinator: TurnId) -> bool:
    """Note that the progress has changed. False if it is already due to be shown."""
    _set(batch, coordinator, "changed", "1")
    return not await batch.store.redis.hexists(key(coordinator), "changed")


def note_shown(batch: Batch, coordinator: TurnId) -> None:
    batch.add("HDEL", key(coordinator), "changed")


def _set(batch: Batch, coordinator: TurnId, name: str, value: str) -> None:
    batch.add("HSET", key(coordinator), name, value)
    # It outlasts any coordinator, and clears away what is left if that has just ended.
    batch.add("EXPIRE", key(coordinator), 30 * 86_400)


async def load(store: Store, coordinator: TurnId) -> Board | None:
    stored = await store.redis.hgetall(key(coordinator))
    if "call" not in stored:
        return None
    rounds = json.loads(stored["rounds"]) if "rounds" in stored else [{"call": stored["call"]}]
    return Board(
        rounds=list(map(Round.model_validate, rounds)),
        questions=json.loads(stored["questions"]),
        notes={int(name): Notes.load(value) for name, value in stored.items() if name.isdigit()},
        doing={int(n[6:]): value for n, value in stored.items() if n.startswith("doing:")},
    )


def close(batch: Batch, coordinator: TurnId) -> None:
    batch.add("DEL", key(coordinator))
