"""Changes to notes that a person can undo."""

from collections.abc import Mapping, Sequence

from pydantic import JsonValue

from recado_core import undo
from recado_core.markdown import shorten
from recado_core.messages import Origin
from recado_core.records import Value
from recado_core.store import Batch
from recado_core.texts import label
from recado_memory import shelves
from recado_memory.memory import Memory


class _Changed(Value):
    added: Sequence[Memory]
    removed: Sequence[Memory]


def change(
    batch: Batch, origin: Origin, *, put: Sequence[Memory] = (), delete: Sequence[Memory] = ()
) -> None:
    shelves.delete(batch, delete)
    shelves.put(batch, put)
    note = shorten((delete or put)[0].wording, 80)
    summary = label("undo_note_back" if delete else "undo_note_away", origin.language, note=note)
    before = _Changed(added=put, removed=delete).model_dump(mode="json", exclude_defaults=True)
    undo.record(batch, undo.Change(kind="note", origin=origin, summary=summary, before=before))


def changed(before: Mapping[str, JsonValue]) -> tuple[Sequence[Memory], Sequence[Memory]]:
    """What an entry of the undo list added, and what it removed."""
    found = _Changed.model_validate(before)
    return found.added, found.removed


def delete_button(memory: Memory) -> str:
    return f"memory:delete:{memory.id}"
