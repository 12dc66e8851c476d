"""Making a note the household's."""

from recado_core.identity.access import Asker
from recado_core.identity.ids import new_id
from recado_memory.memory import Memory, Shelf


def as_shared(note: Memory, asker: Asker) -> Memory:
    """Give a copy for the household's shelf. It names its author, and keeps its mark."""
    assert asker.home
    return note.but(
        id=new_id(), shelf=Shelf(asker.home.audience), speaker=asker.person.name, offered=True
    )
