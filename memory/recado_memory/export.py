"""Memories as Markdown to read, and as JSON that `recado memory import` takes back."""

import json
import re
from collections.abc import Sequence
from datetime import UTC, datetime, tzinfo

from recado_core.texts import label
from recado_memory.memory import Kind, Memory

MARK = "recado_memories"
_FIELDS = {"kind", "text", "speaker", "answer", "topic", "account", "untrusted", "imported_id"}
_SYNTAX = re.compile(r"[\\`*_\[\]<>#|~]")


def as_json(memories: Sequence[Memory]) -> str:
    def entry(memory: Memory) -> str:
        fields = memory.model_dump(mode="json", include=_FIELDS, exclude_defaults=True)
        at = datetime.fromtimestamp(memory.at, UTC).isoformat()
        return json.dumps({"id": memory.id, "at": at, **fields}, ensure_ascii=False)

    return f'{{"{MARK}": [\n' + ",\n".join(map(entry, memories)) + "\n]}\n"


def as_markdown(memories: Sequence[Memory], zone: tzinfo, language: str) -> str:
    lines = [f"# {label('memory_export_title', language)}"]
    for kind in (Kind.PROFILE, Kind.NOTE, Kind.PROCEDURE, Kind.EPISODE):
        if chosen := [memory for memory in memories if memory.kind is kind]:
            lines += ["", f"## {label(f'memory_export_{kind}', language)}", ""]
        for memory in chosen:
            text = _SYNTAX.sub(r"\\\g<0>", memory.wording).replace("\n", "\n  ")
            lines.append(f"- {datetime.fromtimestamp(memory.at, zone):%Y-%m-%d %H:%M} {text}")
    return "\n".join(lines) + "\n"
