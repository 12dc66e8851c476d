"""Bringing memory in and taking it out."""

import json
from datetime import UTC, datetime
from zoneinfo import ZoneInfo

import pytest
from mcp import Client, StdioServerParameters

from recado_memory.importing import importer
from recado_memory.importing.entries import NotImportable
from tests.support.memory import briefing

LINES = [
    {"id": "a", "speaker": "Inés", "text": "The café opens at nine", "at": "2024-03-01T09:30:00"},
    {"id": 2, "speaker": "Ada", "text": "My kayak is yellow", "at": 1709285500},
]
JSONL = "".join(json.dumps(line, ensure_ascii=False) + "\n" for line in LINES)


def read(tmp_path, content, name="file.json", zone=UTC):
    content = content if isinstance(content, str | bytes) else json.dumps(content, indent=1)
    (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return importer.read(tmp_path / name, zone, "Ada")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "cp1252"])
@pytest.mark.parametrize("text", [JSONL, JSONL.replace("\n", "\r\n\r\n"), json.dumps(LINES)])
def test_a_file_reads_the_same_however_it_was_saved(tmp_path, text, encoding):
    entries, bad = read(tmp_path, text.encode(encoding), zone=ZoneInfo("Europe/Madrid"))
    assert not bad
    assert [(e.id, e.speaker, e.text) for e in entries] == [
        (str(line["id"]), line["speaker"], line["text"]) for line in LINES
    ]
    assert entries[0].at == datetime(2024, 3, 1, 8, 30, tzinfo=UTC).timestamp()


def test_each_bad_line_is_named(tmp_path):
    wrong = ['{"text": ', "[1]", '{"id": 1}', '{"text": "x", "at": "01/02/2024"}']
    entries, bad = read(tmp_path, JSONL + "\n".join(wrong))
    assert len(entries) == 2
    assert [one.where for one in bad] == ["line 3", "line 4", "line 5", "line 6"]
    assert "01/02/2024" in bad[-1].why


@pytest.mark.parametrize("content", [b"PK\x03\x04", b"hello", b'[{"text": "x"}, {', b'{"a": 1}'])
def test_a_file_of_another_kind_is_refused_whole(tmp_path, content):
    with pytest.raises(NotImportable):
        read(tmp_path, content)


def test_chatgpt_gives_the_branch_that_was_kept(tmp_path):
    def node(parent, role, *parts):
        message = {"author": {"role": role}, "content": {"parts": parts}, "create_time": None}
        return {"parent": parent, "message": message}

    mapping = {
        "root": {"parent": None, "message": None},
        "s": node("root", "system", "Be nice"),
        "q": node("s", "user", {"asset_pointer": "file"}, "What is this?"),
        "kept": node("q", "assistant", "A heron"),
        "retried": node("q", "assistant", "A stork"),
    }
    chat = {"id": "c", "create_time": 1.7e9, "current_node": "kept", "mapping": mapping}
    entries, bad = read(tmp_path, [chat, {"mapping": 3}])
    assert [(e.speaker, e.text, e.untrusted, e.at) for e in entries] == [
        ("Ada", "What is this?", False, 1.7e9),
        ("ChatGPT", "A heron", True, 1.7e9),
    ]
    assert [one.where for one in bad] == ["item 2"]


def test_telegram_gives_one_chat_or_all(tmp_path):
    styled = ["See ", {"type": "bold", "text": "this"}]
    messages = [
        {"id": 1, "type": "service", "action": "pin_message", "text": ""},
        {"id": 2, "type": "message", "from": "Leo", "date_unixtime": "1700000000", "text": styled},
        {"id": 3, "type": "message", "from": None, "date": "2024-01-01T10:00:00", "text": ""},
    ]
    chat = {"name": "Leo", "type": "personal_chat", "id": 7, "messages": messages}
    for export in (chat, {"about": "…", "chats": {"list": [chat]}}):
        [entry], bad = read(tmp_path, export, "result.json")
        assert (entry.speaker, entry.text, entry.at, bad) == ("Leo", "See this", 1.7e9, [])
    assert importer.read(tmp_path, UTC, "Ada")[0] == [entry]


def test_markdown_is_cut_at_headings_and_loses_no_word(tmp_path):
    (tmp_path / ".trash").mkdir()
    (tmp_path / ".trash" / "old.md").write_text("Deleted")
    text = "Intro\n# Soup\n```\n# no heading\n```\n" + "leek " * 300 + "\n## Buy salt\n"
    (tmp_path / "Food.MD").write_text(text)
    entries, _ = importer.read(tmp_path, UTC, "Ada")
    assert {entry.topic for entry in entries} == {"Food", "Food › Soup"}
    assert sum(entry.text.count("leek") for entry in entries) == 300
    assert (entries[0].text, entries[-1].text) == ("Intro", "Buy salt")


async def test_import_search_export_and_mcp(recado, installation, tmp_path, model, ada):
    async def memory(*arguments, person=ada.account, **more):
        return await installation.command("memory", *arguments, "--person", person, **more)

    (tmp_path / "in.jsonl").write_text(JSONL + "oops\n")
    ran = await memory("import", "in.jsonl")
    assert (ran.status, ran.out.splitlines()[0]) == (1, "2 added, 0 already there, 1 unreadable.")
    assert "in.jsonl, line 3: not JSON" in ran.err
    assert (await memory("import", "in.jsonl")).out.startswith("0 added, 2 already there")
    ran = await memory("search", "-", "--limit", "1", "--json", typed="kayaks\n\nzebra\n")
    assert ran.out == '[{"id": "2", "text": "My kayak is yellow"}]\n[]\n[]\n'
    await ada.asks("What colour is my kayak?", "You said")
    assert "yellow" in briefing(model.last)

    command = StdioServerParameters(
        command=installation.program, args=["mcp", "--person", ada.account], env=installation.env
    )
    async with Client(command) as client:
        assert "yellow" in (await client.call_tool("recall", {"query": "kayak"})).content[0].text
        assert (await client.call_tool("remember", {"text": " "})).is_error
        await client.call_tool("remember", {"text": "Ada writes Rust at work"})
        assert "Rust" in (await client.call_tool("list_notes", {})).content[0].text
    await ada.asks("What do I write at work?", "You said")
    assert "Rust" in briefing(model.last)

    (tmp_path / "out.json").write_text((await memory("export", "--format", "json")).out)
    assert (await memory("import", "out.json")).out.startswith("0 added, 5 already there")
    assert (await memory("import", "out.json", person="discord:5")).out.startswith("5 added")
