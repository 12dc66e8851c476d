"""Searching, editing and deleting memories."""

import asyncio
import time

from starlette.exceptions import HTTPException
from starlette.responses import Response

from recado_console import lookups
from recado_console.viewer import Viewer
from recado_console.visit import Visit
from recado_core.identity.ids import new_id
from recado_core.mailbox import inbox
from recado_core.mailbox.messages import Origin
from recado_core.oversight import audit
from recado_core.storage.store import Batch
from recado_core.text.markdown import shorten
from recado_memory import notes, shelves
from recado_memory.memory import LONGEST_NOTE, Memory, Shelf

_ERASING_SECONDS = 3


async def show(visit: Visit, problem: str = "") -> Response:
    viewer = await Viewer.of(visit)
    audience, query = viewer.chosen(visit), visit["q"].strip()[:LONGEST_NOTE]
    view = "search" if query else "episodes" if visit["view"] == "episodes" else "notes"
    skip = 0 if query else visit.number("skip")
    found, count = await lookups.memories(visit.store, audience, view, query, skip)
    if skip and not found:
        skip = visit.skip(count, lookups.PAGE)
        found, count = await lookups.memories(visit.store, audience, view, query, skip)
    return visit.page(
        "memory",
        400 if problem else 200,
        problem=problem,
        viewer=viewer,
        audience=audience,
        query=query,
        view=view,
        memories=found,
        count=count,
        skip=skip,
        size=lookups.PAGE,
        longest=LONGEST_NOTE,
        typed={visit["id"]: visit["text"]},
    )


async def _open(visit: Visit) -> tuple[Origin, Memory, Batch]:
    """The batch is refused if anything is erased meanwhile, which a change could bring back."""
    viewer, batch = await Viewer.of(visit), visit.store.batch()
    origin = viewer.origin_in(viewer.chosen(visit))
    names = viewer.person.accounts if origin.chat.private else [origin.audience]
    for shelf, state in (await shelves.states(visit.store, [Shelf(n) for n in names])).items():
        shelves.require_no_erasure(batch, shelf, state)
    found, _ = await lookups.memories(visit.store, origin.audience, "memory", visit["id"])
    if not found:
        raise HTTPException(
            404, "That memory has been changed or deleted since, so nothing was done."
        )
    return origin, found[0], batch


def _back(visit: Visit, notice: str) -> Response:
    return visit.redirect("/memory", notice, **{n: visit[n] for n in ("of", "view", "q", "skip")})


async def edit(visit: Visit) -> Response:
    origin, old, batch = await _open(visit)
    if old.is_episode:
        raise HTTPException(400, "What was said cannot be reworded, only deleted.")
    if not 0 < len(text := visit["text"].strip()) <= LONGEST_NOTE:
        return await show(visit, f"A note has between 1 and {LONGEST_NOTE:,} characters.")
    new = old.but(id=new_id(), text=text, untrusted=False, at=time.time(), embedder="")
    notes.change(batch, origin, put=[new], delete=[old])
    audit.note(batch, origin, "console", "note edited", new.wording)
    await batch.commit()
    return _back(visit, f"Saved “{shorten(text, 100)}”. Undo takes it back.")


async def delete(visit: Visit) -> Response:
    origin, memory, batch = await _open(visit)
    audit.note(batch, origin, "console", f"{memory.kind} deleted")
    if not memory.is_episode:
        notes.change(batch, origin, delete=[memory])
        await batch.commit()
        return _back(visit, f"Deleted “{shorten(memory.text, 100)}”. Undo brings it back.")
    # The job of the chat's own button. It also erases the copies in the history and the traces.
    job = inbox.Job(name="button.memory", origin=origin, text=f"delete:{memory.id}")
    inbox.post(batch, origin.conversation, job)
    await batch.commit()
    deadline = time.monotonic() + _ERASING_SECONDS
    while await inbox.length(visit.store, origin.conversation):
        if time.monotonic() > deadline:
            return _back(visit, "It will be erased once the work before it is done.")
        await asyncio.sleep(0.05)
    if (await lookups.memories(visit.store, origin.audience, "memory", memory.id))[1]:
        raise HTTPException(503, "It could not be erased. The chat says why.")
    return _back(visit, "Erased.")
