"""Under the default settings."""

import os
import tarfile

import pytest

from recado_cli.stores import running_stores
from recado_core.settings import Settings
from tests.standins.model import call, say
from tests.support.connections import calendar_settings, ids_in
from tests.support.waiting import needs, until


@pytest.fixture
def more_settings(calendar):
    return calendar_settings(calendar)


@needs("redis-server")
async def test_the_embedded_store_opens_once_redis_server_is_installed(tmp_path, monkeypatch):
    settings = Settings(home=tmp_path / "home")
    with monkeypatch.context() as before_the_install:
        before_the_install.setenv("PATH", str(tmp_path))
        async with running_stores(settings) as store:
            await store.redis.set("kept", "yes")
    async with running_stores(settings) as store:
        assert await store.redis.get("kept") == "yes"


@pytest.mark.slow
async def test_sixty_cancelled_events_all_come_back(recado, model, calendar, use, ada):
    for n in range(60):
        day = f"202703{n // 3 + 1:02}"
        calendar.has(f"e{n}", f"Lesson {n}", f"{day}T{10 + n % 3}00", f"{day}T{10 + n % 3}30")
    ids = ids_in(await use(ada, call("list_events", start="2027-03-01", end="2027-03-31")))
    assert len(ids) == 60
    model.will(sum((call("cancel_event", id=one) for one in ids), say("")), say("All gone."))
    ada.says("cancel them all")
    while not any("All gone." in text for text in ada.texts):
        await recado.settles()
        for card in [m for m in ada.messages if any("Approve" in b for b in m.buttons)]:
            ada.presses(card, "Approve")
            await until(lambda card=card: not card.buttons)
    assert "Lesson" not in calendar.text
    ada.presses(await ada.asks("/undo", "Undo this?"), "Undo")
    await until(lambda: calendar.text.count("SUMMARY:Lesson") == 60)


@pytest.mark.settings(approve_writes=False)
async def test_an_overwritten_file_outlasts_51_ticks(recado, use, ada):
    (file := await recado.workspace(ada) / "will.txt").write_text("the first")
    await use(ada, call("read_file", path="will.txt"))
    await use(ada, call("write_file", path="will.txt", content="the second"))
    await use(ada, call("edit_list", name="chores", add=["sweep"]))
    card = await ada.asks("/lists", "sweep")
    for _ in range(51):
        shown = card.text
        ada.presses(card, "sweep")
        await until(lambda shown=shown: card.text != shown)
    offer = await ada.asks("/undo", "chores")
    ada.presses(offer, "earlier")
    await until(lambda: "Delete the list" in offer.text, lambda: offer.text)
    ada.presses(offer, "earlier")
    await until(lambda: "will.txt" in offer.text, lambda: offer.text)
    ada.presses(offer, "Undo")
    await until(lambda: file.read_text() == "the first")


async def test_a_list_outlasts_its_owners_access(recado, model, use, ada, bea):
    await ada.asks("/start", "Recado")
    await use(bea, call("edit_list", name="shopping", add=["milk"]))
    model.will(call("share_list", name="shopping", person="User1001"))
    await bea.asks("share shopping with User1001", "I have asked")
    ada.presses(await ada.sees_card("wants to send"), "Accept")
    await ada.sees("shared the list")
    await ada.asks(f"/people {bea.account} revoke", "User1002")
    ada.presses(card := await ada.asks("/lists", "⬜ milk"), "milk")
    await until(lambda: "✅ milk" in card.text)


@pytest.mark.settings(approve_commands=False)
async def test_a_backup_holds_each_file_once(recado, installation, use, ada, tmp_path):
    content = os.urandom(200_000)
    (await recado.workspace(ada) / "photo.raw").write_bytes(content)
    await use(ada, call("run_command", command="echo hi > hi.txt"))
    assert (await installation.command("backup", tmp_path / "b.tar.gz")).status == 0
    with tarfile.open(tmp_path / "b.tar.gz") as archive:
        assert sum(member.size == len(content) for member in archive) == 1
