"""Chroma is an index: it can be lost, damaged or out of reach, and no memory is."""

import shutil
import sys

import psutil
import pytest

from recado_core.oversight import health
from recado_core.process import children
from recado_memory import shelves
from recado_memory.embedder import Embedder
from recado_memory.memory import Memory, MemoryKind
from recado_memory.vectors.index import VectorIndex
from recado_memory.vectors.link import ServerLink
from recado_memory.vectors.server import MOST_OPEN
from tests.support.installation import free_port
from tests.support.memory import briefing, indexed, memories_of, outside_chroma
from tests.support.waiting import until

BY_MEANING = "¿Está enfermo mi perro?"


@pytest.fixture
def more_settings(local_embedder):
    return local_embedder


@pytest.fixture
async def recalls(recado, model, ada):
    await ada.asks("My dog Biscuit is ill", "You said")
    await indexed(recado)

    async def recalls(query):
        await ada.asks("/new")
        await ada.asks(query, "You said")
        return "Biscuit" in briefing(model.last)

    return recalls


def server_of(recado):
    return psutil.Process(recado.services.get(ServerLink)._child.pid)


def files_in(recado, folder=""):
    return [file for file in (recado.settings.home / folder).rglob("*") if file.is_file()]


async def is_well(recado):
    report = await health.check(recado.store, recado.settings)
    return "memory" in report.parts and "memory" not in report.problems | report.warnings


def deleted(recado):
    shutil.rmtree(recado.settings.home / "chroma")


def overwritten(recado):
    for file in files_in(recado, "chroma"):
        file.write_bytes(b"\xa5" * file.stat().st_size)


def graph_overwritten(recado):
    for file in files_in(recado, "chroma"):
        if file.suffix != ".sqlite3":
            file.write_bytes(b"\xa5" * file.stat().st_size)


@pytest.mark.parametrize(
    ("harm", "running"),
    [
        (deleted, True),
        (deleted, False),
        pytest.param(overwritten, False, marks=pytest.mark.slow),
        pytest.param(graph_overwritten, False, marks=pytest.mark.slow),
    ],
)
async def test_a_lost_index_is_built_again_with_no_command(recado, recalls, ada, harm, running):
    said = {"shelf": ada.account, "account": ada.account, "kind": MemoryKind.EPISODE}
    enough = [Memory(**said, text=str(n)) for n in range(120)]  # for Chroma to write its graph
    shelves.put(batch := recado.store.batch(), enough)
    await batch.commit()
    await indexed(recado)
    if not running:
        await recado.stop()
    harm(recado)
    if not running:
        await recado.start()
    assert await recalls("How is Biscuit the dog?")
    await indexed(recado)
    assert await recalls(BY_MEANING)
    await until(lambda: is_well(recado))


async def test_its_process_has_no_port_and_is_started_again(recado, recalls):
    server = server_of(recado)
    assert server.net_connections("inet") == []
    assert recado.settings.run_dir.stat().st_mode & 0o777 == 0o700
    server.kill()
    assert await recalls(BY_MEANING)


async def test_only_a_few_collections_are_open_at_once(recado, recalls):
    for number in range(2 * MOST_OPEN):
        await recado.services.get(VectorIndex).describe(f"telegram:{number}")
    databases = {file.path for file in server_of(recado).open_files() if "sqlite3" in file.path}
    assert len(databases) <= MOST_OPEN + 1 and await recalls(BY_MEANING)


async def test_its_process_ends_when_idle(tmp_path):
    idle = "from recado_memory.vectors import server as s; s.IDLE_SECONDS = 0; s.serve(s.Path('s'))"
    assert await (await children.spawn([sys.executable, "-c", idle], cwd=tmp_path)).wait() == 0
    assert [file.name for file in tmp_path.iterdir()] == ["s.lock"]


async def test_forget_leaves_neither_the_text_nor_its_vector(recado, recalls, ada):
    await ada.asks("The zorblat is in the attic", "You said")
    await indexed(recado)
    async with memories_of(recado, ada) as memories:
        [secret] = [memory for memory in await memories.all() if "zorblat" in memory.text]
    [vector] = await recado.services.get(Embedder).embed([secret.wording])

    def holding(content):
        return [file.name for file in files_in(recado) if content in file.read_bytes()]

    assert holding(vector[:8].tobytes())
    await ada.forgets("zorblat")
    await indexed(recado)
    assert holding(vector[:8].tobytes()) == [] == holding(b"zorblat")
    assert await recalls(BY_MEANING)


async def test_a_scrub_that_failed_is_not_counted_as_done(recado, recalls, ada):
    await recado.store.redis.execute_command("ACL", "SETUSER", "default", "-bgrewriteaof")
    await ada.forgets("Biscuit")

    async def warned():
        return "memory scrubbing" in (await health.check(recado.store, recado.settings)).warnings

    await until(warned)
    assert await shelves.scrub_wanted(recado.store)
    await recado.store.redis.execute_command("ACL", "SETUSER", "default", "+bgrewriteaof")
    await indexed(recado)
    assert not await warned()


async def test_turning_the_embedder_off_leaves_no_vectors(recado, recalls):
    await recado.restart(embedder="none")
    await until(lambda: not files_in(recado, "chroma"))
    assert await recalls("How is Biscuit?") and not await recalls(BY_MEANING)


@pytest.mark.slow
async def test_an_outside_chroma_may_come_late(recado, recalls, ada, tmp_path):
    await recado.restart(chroma_url=f"http://127.0.0.1:{(port := free_port())}")

    async def warned():
        warnings = (await health.check(recado.store, recado.settings)).warnings
        return "by words alone" in warnings.get("memory", "")

    await until(warned)
    assert await recalls("How is Biscuit the dog?")
    async with outside_chroma(tmp_path / "outside", port):
        await indexed(recado)
        assert await recalls(BY_MEANING)
        await ada.forgets("Biscuit")
        await indexed(recado)
        _, size = await recado.services.get(VectorIndex).describe(ada.account)
        assert size == await shelves.size(recado.store, [ada.account])
