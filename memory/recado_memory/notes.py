"""Changes to notes that a person can undo."""

from collections.abc import Sequence

from recado_core.handlers import JobType
from recado_core.mailbox.messages import Origin
from recado_core.oversight import undo
from recado_core.storage.records import Value
from recado_core.storage.store import Batch
from recado_core.text.catalogue import label
from recado_core.text.markdown import shorten
from recado_memory import shelves
from recado_memory.memory import Memory


class Changed(Value):
    added: Sequence[Memory]
    removed: Sequence[Memory]


UNDO = JobType("undo.note", Changed)
RETIRE = JobType("memory.retire", Changed)


def change(
    batch: Batch, origin: Origin, *, put: Sequence[Memory] = (), delete: Sequence[Memory] = ()
) -> None:
    apply(batch, origin, put, delete)
    make_undoable(batch, origin, put=put, delete=delete)


def make_undoable(
    batch: Batch, origin: Origin, *, put: Sequence[Memory], delete: Sequence[Memory]
) -> None:
    note = shorten((delete or put)[0].wording, 80)
    summary = label("undo_note_back" if delete else "undo_note_away", origin.language, note=note)
    undo.remember(batch, origin, UNDO, Changed(added=put, removed=delete), summary)


def apply(batch: Batch, origin: Origin, put: Sequence[Memory], delete: Sequence[Memory]) -> None:
    """A worker then marks the past talk that stated what is gone."""
    shelves.delete(batch, delete)
    shelves.put(batch, put)
    if delete:
        RETIRE.post(batch, origin.conversation, origin, Changed(added=put, removed=delete))
