"""What is stored about papers, and what /forget does to it."""

import asyncio
from functools import partial
from pathlib import Path

from recado_core.identity import people
from recado_core.identity.ids import PersonId
from recado_core.people import Role
from recado_core.storage.declared import Backup, Because, Data, Forgetting, wordless
from recado_core.storage.records import storable

from .index import sources
from .index.sources import PaperSource

LEFT_OUT = "papers:left-out"  # the stamps of followed files that /forget named


async def _forget(event: Forgetting) -> None:
    """Find the papers that hold the words. Those in the workspace are erased with its other files.

    A followed folder's files stay as they are, and are left out of the index until they change.
    """
    own = sources.workspace(event.settings, event.audience)
    paths = await asyncio.to_thread(_holding, event, own)
    event.holding_files.update(event.settings.workspace(event.audience) / path for path in paths)
    person = await people.get(event.store, PersonId(event.audience))
    if person and people.role_of(person, event.settings) is Role.OWNER:
        left_out = await event.store.redis.smembers(LEFT_OUT)
        for folder in sources.followed_folders(event.settings):
            for path, stamp in (await asyncio.to_thread(_holding, event, folder)).items():
                if stamp not in left_out:
                    event.batch.add("SADD", LEFT_OUT, stamp)
                    event.show("followed", storable(Path(path).name))
    event.batch.afterwards.append(partial(sources.note_erasure, event.settings))


def _holding(event: Forgetting, source: PaperSource) -> dict[str, str]:
    """Give the stamps of the indexed files that are about what was named, by their paths."""
    from .index.database import PaperDatabase  # the gateway needs no SQLite

    return {
        paper.path: paper.stamp
        for paper, text in PaperDatabase(source.index_file).wordings()
        if (event.names(paper.name) or event.matches(text) or event.everything)
        and paper.stamp == source.stamp_now(paper.path)
    }


_FOLLOWS = Because("It is made from the files, and follows them within seconds.")
DATA = [
    Data(
        name="the index of papers",
        folders=(sources.FOLDER,),
        forget=_forget,
        link=_FOLLOWS,
        unlink=_FOLLOWS,
        export=_FOLLOWS,
        retention=_FOLLOWS,
        backup=Backup.NEVER,
    ),
    wordless("papers left out of the index", LEFT_OUT, lasts="for good, as a digest for each"),
]
