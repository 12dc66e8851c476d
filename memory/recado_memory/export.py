"""Memories as Markdown to read, and as JSON that `recado memory import` takes back."""

import json
import re
from collections.abc import Mapping, Sequence
from datetime import UTC, datetime, tzinfo

from recado_core.storage.declared import Rows
from recado_core.text.catalogue import label
from recado_memory.memory import Memory, MemoryKind

MARK = "recado_memories"
_FIELDS = {"kind", "text", "speaker", "answer", "topic", "account", "untrusted", "imported_id"}
_SYNTAX = re.compile(r"[\\`*_\[\]<>#|~]")


def as_json(memories: Sequence[Memory], rest: Mapping[str, Rows]) -> str:
    """Write an export. `rest` is all else that is kept, by its name."""

    def entry(memory: Memory) -> str:
        fields = memory.model_dump(mode="json", include=_FIELDS, exclude_defaults=True)
        at = datetime.fromtimestamp(memory.at, UTC).isoformat()
        return json.dumps({"id": memory.id, "at": at, **fields}, ensure_ascii=False)

    others = {name: [_dated(row, UTC) for row in rows] for name, rows in rest.items()}
    also = f', "also": {json.dumps(others, ensure_ascii=False, indent=1)}' if others else ""
    return f'{{"{MARK}": [\n' + ",\n".join(map(entry, memories)) + f"\n]{also}}}\n"


def _dated(row: Mapping[str, object], zone: tzinfo) -> dict[str, object]:
    if not isinstance(at := row.get("at"), int | float):
        return dict(row)
    return {**row, "at": datetime.fromtimestamp(at, zone).isoformat(" ", "minutes")}


def _escaped(text: str) -> str:
    return _SYNTAX.sub(r"\\\g<0>", text).replace("\n", "\n  ")


def as_markdown(
    memories: Sequence[Memory], rest: Mapping[str, Rows], zone: tzinfo, language: str
) -> str:
    lines = [f"# {label('memory_export_title', language)}"]
    for kind in (MemoryKind.PROFILE, MemoryKind.NOTE, MemoryKind.PROCEDURE, MemoryKind.EPISODE):
        if chosen := [memory for memory in memories if memory.kind is kind]:
            lines += ["", f"## {label(f'memory_export_{kind}', language)}", ""]
        for memory in chosen:
            text = _escaped(memory.wording)
            lines.append(f"- {datetime.fromtimestamp(memory.at, zone):%Y-%m-%d %H:%M} {text}")
    for name, rows in rest.items():
        lines += ["", f"## {name.capitalize()}", ""]
        for row in rows:
            fields = (f"{k}: {v}" for k, v in _dated(row, zone).items() if v or v == 0)
            lines.append(f"- {_escaped('; '.join(fields))}")
    return "\n".join(lines) + "\n"
