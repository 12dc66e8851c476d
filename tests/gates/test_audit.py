import csv
import json

import pytest

from recado_core.mailbox.messages import Chat, Origin
from recado_core.oversight import audit, audit_log
from recado_core.settings import Settings
from tests.standins.model import call, say
from tests.support.installation import Installation

ORIGIN = Origin(
    account="telegram:1",
    person="p1",
    audience="p1",
    chat=Chat(platform="telegram", id="1"),
    name="A",
    language="en",
)


@pytest.fixture
async def log(store):
    batch = store.batch()
    for word in ("one", "quokka", "three", "four"):
        audit.note(batch, ORIGIN, "tool", "read_file", word)
    await batch.commit()
    await audit_log.chain(store, str)
    return store


async def test_the_command_filters_exports_and_verifies(recado, values, model, ada, tmp_path):
    (await recado.workspace(ada) / "sum").write_text("=1+1")
    audit.note(batch := recado.store.batch(), None, "gate", "formula", "=1+1")
    await batch.commit()
    model.will(
        call("read_file", path="sum"), call("write_file", path="a", content="x"), say("Done.")
    )
    ada.says("go")
    await ada.approves()
    await ada.sees("Done.")
    await ada.asks("/language es", "español")
    command = Installation(tmp_path, values).command

    rows = [
        json.loads(line) for line in (await command("audit", "--format", "json")).out.splitlines()
    ]
    assert [(row["kind"], row["action"]) for row in rows] == [
        ("gate", "formula"),
        ("gate", "read_file passed the rules"),
        ("tool", "read_file"),
        ("gate", "write_file sent to the person"),
        ("approval", "write_file approved"),
        ("gate", "write_file approved"),
        ("tool", "write_file"),
        ("settings", "language"),
    ]
    sheet = await command("audit", "--kind", "gate", "--contains", "1+1", "--format", "csv")
    assert [row["content"] for row in csv.DictReader(sheet.out.splitlines())] == ["'=1+1"]
    assert "8 entries is intact" in (await command("audit", "--verify")).out


async def test_erasing_and_pruning_keep_the_chain(log):
    _, newest = await audit_log.verify(log)
    batch = log.batch()
    await audit_log.erase(batch, lambda _, text: "quokka" in text)
    await batch.commit()
    await audit_log.prune(log, Settings(max_audit_entries=3))
    assert [entry.content async for entry in audit_log.entries(log)] == [None, "three", "four"]
    assert await audit_log.verify(log) == (3, newest)


@pytest.mark.parametrize(
    ("tampering", "found"),
    [
        (("XDEL", "audit:log", "2-0"), "entry 2 is missing"),
        (("XDEL", "audit:log", "4-0"), "after 3 are missing"),
        (("HSET", "audit:content", 3, "x" * 20), "content of entry 3"),
        (("SET", "audit:start", "1 other"), "entry 2 has been changed"),
    ],
)
async def test_tampering_is_found(log, tampering, found):
    await log.redis.execute_command(*tampering)
    with pytest.raises(audit_log.BrokenChain, match=found):
        await audit_log.verify(log)
