"""The move of the memories into Redis. tests/released opens whole homes and backups."""

import json
import shutil

import pytest

from recado_cli import migrations
from recado_core.errors import SetupError
from recado_core.identity import people
from recado_core.mailbox.messages import Sender
from recado_core.settings import Settings
from recado_core.storage import formats
from recado_memory import from_chroma, shelves
from recado_memory.vectors.collection import client_at
from tests.support.installation import free_port
from tests.support.memory import outside_chroma

ADA = "telegram:1"
IN_CHROMA = {
    "t1": {"kind": "episode", "text": "remember I am allergic to figs"},
    "figs": {"kind": "note", "text": "Allergic to figs", "source": "t1", "untrusted": True},
    "shop": {"kind": "note", "text": "The shop closes at 6", "source": "t1", "untrusted": True},
    "zone": {"kind": "profile", "text": "Europe/Lisbon", "topic": "timezone"},
    "name": {"kind": "profile", "text": "Addy", "topic": "name"},
    "edited": {"kind": "note", "text": "The old words"},
    "deleted": {"kind": "note", "text": "Gone"},
}


@pytest.fixture
async def settings(store, tmp_path):
    """Of a format 2 home, in which two changes had not reached Chroma."""
    settings, whose = Settings(home=tmp_path / "home"), {"shelf": ADA, "account": ADA}
    with client_at(str(from_chroma.old_folder(settings))) as client:
        collection = client.create_collection("recado", embedding_function=None)
        for key, memory in IN_CHROMA.items():
            fields = {"id": key, "vector": "AA==", **whose, **memory}
            collection.add(key, [0.5], documents=fields.pop("text"), metadatas=fields)
    newer = json.dumps({"id": "edited", "kind": "note", "text": "The new words", **whose})
    await store.redis.hset(f"memory:pending:{ADA}", mapping={"edited": newer, "deleted": ""})
    await store.redis.hset("memory:versions", ADA, len(IN_CHROMA))
    await store.redis.set(formats.KEY, 2)
    person = people.newcomer(Sender(account=ADA, name="Ada")).but(timezone="Asia/Tokyo")
    await people.register(store, person)
    return settings


@pytest.mark.parametrize("crash_in", [None, "take_in", "_remove_the_old", "_shelve"])
async def test_every_memory_moves_even_after_a_crash(store, settings, monkeypatch, crash_in):
    if crash_in:
        with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
            patch.setattr(from_chroma, crash_in, lambda *_: 1 / 0)
            await migrations.bring_up_to_date(store, settings)
    await migrations.bring_up_to_date(store, settings)
    moved = {memory.id: memory async for page in shelves.pages(store, ADA) for memory in page}
    assert {key: (memory.text, memory.untrusted) for key, memory in moved.items()} == {
        "t1": ("remember I am allergic to figs", False),
        "figs": ("remember I am allergic to figs", False),
        "shop": ("The shop closes at 6", True),
        "name": ("Addy", False),
        "edited": ("The new words", False),
    }
    assert moved["t1"].is_from_a_turn and not from_chroma.old_folder(settings).exists()


@pytest.mark.slow
async def test_a_lost_chroma_stops_it_until_that_is_accepted(store, settings, installation):
    shutil.rmtree(from_chroma.old_folder(settings))
    assert "--accept-loss" in (await installation.command("usage")).err
    assert await formats.version_of(store) == 2
    assert (await installation.command("restore", "--accept-loss")).status == 0
    assert [memory.text for memory in await shelves.get(store, ADA, ["edited"])] == [
        "The new words"
    ]


@pytest.mark.slow
async def test_they_move_out_of_an_outside_chroma_once_it_runs(store, settings, tmp_path):
    from_chroma.old_folder(settings).rename(tmp_path / "outside")
    settings = Settings(home=settings.home, chroma_url=f"http://127.0.0.1:{(port := free_port())}")
    with pytest.raises(SetupError, match="Start the Chroma"):
        await migrations.bring_up_to_date(store, settings)
    async with outside_chroma(tmp_path / "outside", port) as url:
        await migrations.bring_up_to_date(store, settings)
        with client_at(url) as client:
            assert not client.list_collections()
    assert await shelves.size(store, [ADA]) == 5
