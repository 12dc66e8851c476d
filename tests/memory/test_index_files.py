"""A large index is read from its file, and says the same as one that was built."""

from dataclasses import replace

import pytest

from recado_cli.opened_memory import opened
from recado_core.process.resources import Resources
from recado_core.settings import Settings
from recado_memory import index_files, shelves
from recado_memory.embedder import Embedder
from recado_memory.memory import Memory, MemoryKind
from recado_memory.vectors.indexer import Indexer
from recado_workers.upkeep import memory as upkeep

ACCOUNT = "telegram:1"


@pytest.fixture
async def own(tmp_path, local_embedder, monkeypatch):
    monkeypatch.setattr(index_files, "FROM_VERSION", 3)
    async with opened(Settings(home=tmp_path / "home", **local_embedder), ACCOUNT) as own:
        await own.load_embedder()
        yield own.memories


async def change(own, put=(), delete=()):
    batch = own.resources.store.batch()
    given = {"shelf": ACCOUNT, "account": ACCOUNT}
    shelves.put(batch, made := [Memory(**given, kind=k, text=t, speaker=t[:4]) for k, t in put])
    shelves.delete(batch, delete)
    shelves.want_scrub(batch, [memory.shelf for memory in delete])
    await batch.commit()
    await own.resources.get(Indexer).catch_up(ACCOUNT)
    return made


async def after_a_restart(own, query):
    async with Resources(own.resources.settings) as resources:
        await resources.get(Embedder).load()
        return await replace(own, resources=resources).search(query, 5)


async def test_it_is_loaded_brought_up_to_date_and_erased(own, monkeypatch):
    said = ["The boat is blue\nand old", "Zorblat is a secret", "We sail on Friday"]
    _, secret, *_ = await change(
        own, [*((MemoryKind.EPISODE, t) for t in said), (MemoryKind.NOTE, "Iris sails")]
    )
    await own.save_index()
    [file] = (folder := own.resources.settings.home / index_files.FOLDER).iterdir()
    assert b"Zorblat" in file.read_bytes()
    await change(own, delete=[secret])
    await upkeep.scrub(own.resources)
    assert not file.exists()
    await own.save_index()
    [file] = folder.iterdir()
    assert b"zorb" not in file.read_bytes().lower()

    await change(own, [(MemoryKind.EPISODE, "The ship needs paint")])
    built = await own.search("who sails the boat?", 5)
    with monkeypatch.context() as patch:
        patch.delattr(shelves, "pages")
        loaded = await after_a_restart(own, "who sails the boat?")
    assert [hit.memory for hit in loaded] == [hit.memory for hit in built] and len(built) == 4
    assert [hit.score for hit in loaded] == pytest.approx([hit.score for hit in built], rel=1e-3)

    file.write_bytes(file.read_bytes()[:500])
    assert len(await after_a_restart(own, "who sails the boat?")) == 4
