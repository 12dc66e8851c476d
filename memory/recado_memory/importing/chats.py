"""Chats as JSON: JSON Lines, ChatGPT's and Telegram Desktop's exports, and Recado's own."""

import json
from collections.abc import Callable, Iterable, Iterator
from datetime import tzinfo
from functools import partial
from pathlib import Path
from typing import Any

import ijson

from recado_core.text.decoding import encoding_of
from recado_memory import export
from recado_memory.importing.entries import (
    LONGEST_TEXT,
    Bad,
    ImportedEntry,
    NotImportable,
    time_of,
)
from recado_memory.memory import MemoryKind

Found = Iterator[ImportedEntry | Bad]
_SNIFFED_CHARS = 2 * LONGEST_TEXT
_SAMPLED_BYTES = 32 * 2**20
_FORMATS = "JSON Lines, a ChatGPT conversations.json, a Telegram result.json, or Markdown"


def read(path: Path, zone: tzinfo, name: str) -> Found:
    """Read a file of chats. `name` is the person's, for formats that do not give it."""
    with path.open("rb") as raw:
        encoding = encoding_of(raw.read(_SAMPLED_BYTES))
    with path.open(encoding=encoding, errors="replace") as file:
        start = file.read(_SNIFFED_CHARS).lstrip()
        file.seek(0)
        if start.startswith("PK\x03\x04"):
            raise NotImportable("it is a zip archive. Unpack it, and import the file inside")
        try:
            if not start or _is_json_lines(path, start):
                lines = ((f"line {n}", line) for n, line in enumerate(file, 1) if line.strip())
                yield from _each(lines, lambda line: [_plain(_parsed(line), path.name, zone)])
            elif start[0] == "{":
                yield from _document(json.load(file), path.name, zone, name)
            elif start[0] != "[":
                raise NotImportable(f"it is not {_FORMATS}")
            else:  # item by item, since ChatGPT's can be too large to hold
                pieces = iter(lambda: file.read(2**16).encode(), b"")
                items = ijson.items(ijson.from_iter(pieces), "item", use_float=True)
                yield from _items(items, path.name, zone, name)
        except (json.JSONDecodeError, ijson.JSONError, RecursionError) as error:
            raise NotImportable(f"its JSON is broken ({str(error).splitlines()[0]})") from None


def _is_json_lines(path: Path, start: str) -> bool:
    def is_message(line: str) -> bool:
        try:
            return "text" in json.loads(line)
        except (ValueError, TypeError, RecursionError):
            return False

    if start[0] == "[" or start.startswith(f'{{"{export.MARK}"'):
        return False
    lines = [line for line in start.split("\n")[:5] if line.startswith("{")]
    return path.suffix.lower() in (".jsonl", ".ndjson") or any(map(is_message, lines))


def _parsed(line: str) -> Any:
    try:
        return json.loads(line.strip().lstrip("\ufeff"))  # files joined by `cat` have several marks
    except json.JSONDecodeError as error:
        raise ValueError(f"not JSON ({error.msg}, at column {error.colno})") from None


def _each(
    items: Iterable[tuple[str, Any]], convert: Callable[[Any], Iterable[ImportedEntry]]
) -> Found:
    for where, item in items:
        try:
            entries = list(convert(item))
        except ValueError as error:
            yield Bad(where, str(error))
        except (KeyError, TypeError, AttributeError, RecursionError) as error:
            yield Bad(where, f"not in the expected form ({type(error).__name__}: {error})")
        else:
            for entry in entries:
                long = len(entry.text) > LONGEST_TEXT
                yield Bad(where, f"longer than {LONGEST_TEXT:,} characters") if long else entry


def _numbered(noun: str, items: Iterable[Any]) -> Iterator[tuple[str, Any]]:
    return ((f"{noun} {number}", item) for number, item in enumerate(items, 1))


def _items(items: Iterable[Any], thread: str, zone: tzinfo, name: str) -> Found:
    def convert(item: Any) -> Iterable[ImportedEntry]:
        if isinstance(item, dict) and "mapping" in item:
            return _chatgpt(item, zone, name)
        return [_plain(item, thread, zone)]

    return _each(_numbered("item", items), convert)


def _document(whole: dict[str, Any], thread: str, zone: tzinfo, name: str) -> Found:
    if isinstance(ours := whole.get(export.MARK), list):
        yield from _each(_numbered("memory", ours), lambda item: [_ours(item, thread, zone)])
    elif "mapping" in whole or "text" in whole:
        yield from _items([whole], thread, zone, name)
    elif isinstance(whole.get("messages"), list) and "type" not in whole:
        yield from _items(whole["messages"], thread, zone, name)
    elif "messages" in whole or isinstance(whole.get("chats"), dict):
        chats = [whole] if "messages" in whole else whole["chats"].get("list") or []
        for chat in chats:
            if not isinstance(chat, dict) or not isinstance(chat.get("messages"), list):
                yield Bad("a chat", "it has no list of messages")
                continue
            messages = _numbered(f"chat {chat.get('name') or ''}, message", chat["messages"])
            yield from _each(messages, partial(_telegram, chat.get("id"), zone))
    else:
        raise NotImportable(f"it is not {_FORMATS}")


def _plain(item: Any, thread: str, zone: tzinfo) -> ImportedEntry:
    if not isinstance(item, dict):
        raise ValueError('not an object such as {"id", "speaker", "text", "at"}')
    item = {name.strip().lower(): value for name, value in item.items()}
    if not isinstance(item.get("text"), str):
        raise ValueError('"text" is not a string' if "text" in item else '"text" is missing')
    given, speaker = item.get("id"), item.get("speaker")
    if isinstance(given, list | dict) or isinstance(speaker, list | dict):
        raise ValueError('"id" and "speaker" must be strings')
    return ImportedEntry(
        id="" if given is None else str(given),
        text=item["text"],
        thread=thread,
        speaker=str(speaker or "").strip(),
        at=time_of(item.get("at"), zone),
    )


def _ours(item: dict[str, Any], thread: str, zone: tzinfo) -> ImportedEntry:
    plain = _plain(item, thread, zone)
    return ImportedEntry(
        id=str(item.get("imported_id") or plain.id),
        text=plain.text,
        thread=thread,
        speaker=plain.speaker,
        at=plain.at,
        topic=str(item.get("topic", "")),
        answer=str(item.get("answer", "")),
        kind=MemoryKind(item["kind"]),
        untrusted=bool(item.get("untrusted")),
    )


def _chatgpt(chat: dict[str, Any], zone: tzinfo, name: str) -> Iterator[ImportedEntry]:
    """A chat is a tree of edits and retries. The branch that was left on screen is the one read."""
    nodes, branch = chat["mapping"], {}
    key = chat.get("current_node") or next(reversed(nodes), None)
    while key in nodes and key not in branch:
        branch[key] = nodes[key].get("message")
        key = nodes[key].get("parent")
    at = chat.get("create_time")
    for key, message in reversed(branch.items()):
        role = message and message["author"]["role"]
        if role not in ("user", "assistant") or message.get("recipient", "all") != "all":
            continue
        if (message.get("metadata") or {}).get("is_visually_hidden_from_conversation"):
            continue
        parts = message["content"].get("parts") or []
        texts = (part if isinstance(part, str) else (part or {}).get("text") for part in parts)
        at = message.get("create_time") or at
        yield ImportedEntry(
            id=str(key),
            text="\n".join(filter(None, texts)),
            thread=f"chatgpt:{chat.get('conversation_id') or chat.get('id') or next(iter(nodes))}",
            speaker=name if role == "user" else "ChatGPT",
            at=time_of(at, zone),
            untrusted=role != "user",
        )


def _telegram(chat: object, zone: tzinfo, message: dict[str, Any]) -> Iterator[ImportedEntry]:
    if message.get("type", "message") == "message":
        parts = message.get("text") or []  # a string, or a list of strings and styled pieces
        yield ImportedEntry(
            id=str(message["id"]),
            text="".join(part if isinstance(part, str) else part["text"] for part in parts),
            thread=f"telegram:{chat}",
            speaker=str(message.get("from") or ""),
            at=time_of(message.get("date_unixtime") or message.get("date"), zone),
        )
