"""Every declared store, through export, link, unlink, a backup and forget."""

import json

import pytest

from recado_cli import inventory
from recado_core.storage.declared import Because
from tests.memory.leftovers import keys_holding
from tests.stored.life import WORD, Life
from tests.support.declared import undeclared
from tests.support.memory import indexed
from tests.support.phone import Phone
from tests.support.waiting import until

CY = 1003
pytestmark = pytest.mark.settings(allow=f"telegram:1002,telegram:{CY}")

# Filled in a group, by routing, by an owner, or by a digest's run. Their own tests cover them.
ELSEWHERE = {"recent discussion", "pinned tier", "budgets", "links that a digest sent"}
ELSEWHERE |= {"large indexes"}  # it takes a thousand memories to make one
# A household's own tests cover what it keeps.
ELSEWHERE |= {"people", "claims", "calendar_sharing", "calendar_chosen"}
# These hold work only while it is under way.
PASSING = {"inboxes"}
# They were asked for, or agreed to, by the person as they were.
ENDED_BY_A_LINK = {"approvals that wait", "requests under way", "changes that can be undone"}


def acts(data, *operations):
    return any(not isinstance(getattr(data, name), Because) for name in operations)


def files_of(recado, data):
    found = (file for name in data.folders for file in (recado.settings.home / name).rglob("*"))
    return [file for file in found if file.is_file()]


async def exported(phone):
    sent = phone.says("/memory export")
    files = await until(
        lambda: [m.file for m in phone.messages if m.id > sent.id and m.file][1:],
        lambda: phone.texts,
    )
    return json.loads(files[0].content)


def with_the_word(export):
    return {name for name, rows in export["also"].items() if WORD in json.dumps(rows)}


async def test_every_store(recado, model, installation, values, telegram, ada, bea, tmp_path):
    cy = Phone(telegram, CY)
    await cy.asks("hello", "You said")
    await Life(recado, model, ada, bea).live()
    stored = await recado.store.redis.keys()
    filled = [
        data
        for data in inventory.everything()
        if any(map(data.has_key, stored)) or (not data.keys and files_of(recado, data))
    ]
    with_work = [d for d in inventory.everything() if acts(d, "forget", "link", "unlink", "export")]
    assert {data.name for data in with_work if data not in filled} <= ELSEWHERE | PASSING

    export = await exported(bea)
    wanted = {data.name for data in filled if acts(data, "export")} - ELSEWHERE
    assert wanted <= set(export["also"])
    hers = with_the_word(export)
    assert WORD in json.dumps(export["recado_memories"]) and "schedules" in hers
    assert WORD not in json.dumps(await exported(cy))

    before = (await recado.person(bea)).audience
    await cy.links(bea)
    await recado.settles()
    hers -= ENDED_BY_A_LINK
    assert with_the_word(await exported(cy)) == hers
    moved = [data for data in filled if acts(data, "link")]
    left = await recado.store.redis.keys(f"*{before}*")
    left.remove(f"browser:logins:{before}")  # it is emptied, which closes their open pages
    left = [key for key in left if not key.startswith("approvals:overtaken:")]  # a time; it expires
    assert [key for key in left if any(data.has_key(key) for data in moved)] == []

    await cy.asks("/unlink", "is unlinked")
    await recado.settles()
    assert with_the_word(await exported(bea)) == hers
    assert WORD not in json.dumps(await exported(cy))

    await indexed(recado)
    await recado.stop()
    assert (await installation.command("backup", tmp_path / "all.tar.gz")).status == 0
    installation.values["home"] = home = tmp_path / "restored"
    assert (ran := await installation.command("restore", tmp_path / "all.tar.gz")).status == 0, ran
    await recado.start(home=home)
    assert with_the_word(await exported(bea)) == hers

    await bea.forgets(WORD)
    await indexed(recado)
    assert keys_holding(recado, WORD) == []
    assert WORD not in json.dumps(await exported(bea))


async def test_what_nothing_declares_is_noticed(recado):
    home = recado.settings.home
    await recado.store.redis.set("stray", 1)
    (home / "files/stray").mkdir(parents=True)
    assert await undeclared(recado.store, home) == ["stray", "files/stray"]
    await recado.store.redis.delete("stray")
    (home / "files/stray").rmdir()
