"""Opening what a person sent: a photo is shown, a recording transcribed, a document checked."""

import asyncio
import base64
import contextlib
from dataclasses import dataclass
from pathlib import Path

from recado_core.errors import Unreadable
from recado_core.extras import VOICE
from recado_core.identity import people
from recado_core.mailbox import outbox
from recado_core.mailbox.inbox import Said
from recado_core.mailbox.messages import Attachment, Origin
from recado_core.storage.store import Batch, Conflict
from recado_core.text.catalogue import cause_of, text
from recado_memory.trimming import clip
from recado_tools import outgoing
from recado_tools.documents import pictures, querying
from recado_tools.documents.kinds import DOCUMENTS, FileKind, kind_of
from recado_tools.documents.reading import text_of
from recado_tools.parsing.pool import parse
from recado_tools.speech import local
from recado_tools.tool import ToolError
from recado_tools.workspace import textfiles
from recado_workers.llm import transcription
from recado_workers.runtime.services import LockedConversation

_LARGEST_FILE = 50 * 2**20
_TABLE_SUFFIXES = (".csv", ".tsv")
_TABLES_CHARS = 2000


@dataclass(frozen=True)
class OpenedFile:
    note: str  # for the model
    images: tuple[str, ...] = ()
    spoken: str = ""  # the person's own words, if it is their voice note
    family: str | None = (
        None  # of the tools that it needs. A model cannot call what it is not shown
    )


def unopened(path: str) -> OpenedFile:
    return OpenedFile(f"[Sent a file, saved as {path}]")


async def open_file(
    locked: LockedConversation, batch: Batch, said: Said, file: Attachment, path: str
) -> OpenedFile:
    """Describe a sent file to the model.

    `path` is in the workspace. The person is told of a transcript or a problem by `batch`.
    """
    origin = said.origin
    saved = (
        f"[The quoted message has a file, saved as {path}]" if file.quoted else unopened(path).note
    )
    real = locked.settings.workspace(origin.audience).resolve() / path
    try:
        _check_size(real.lstat().st_size, _LARGEST_FILE)
        content = await asyncio.to_thread(textfiles.read_bytes, real, _LARGEST_FILE)
        kind = kind_of(content, path, sound=file.voice)
        if kind is FileKind.PICTURE:
            view = await parse(locked.services, pictures.view, content)
            images = [
                await outgoing.keep_image(
                    locked.settings, origin, f"{file.id}-{n}", base64.b64decode(part)
                )
                for n, part in enumerate(view["parts"])
            ]
            return OpenedFile(f"{saved}\n{view['note']}".strip(), images=tuple(images))
        if kind is FileKind.RECORDING:
            words = await _transcript(locked, batch, said, file, content)
            heard = text("transcript", origin.language, words=words)
            outbox.reply(batch, origin, heard, silent=True)
            # One that is forwarded or quoted may be someone else's.
            if file.voice and not (file.quoted or (said.quote and said.quote.author)):
                await _follow_language(locked, origin, words)
                return OpenedFile(f"[Sent a voice note, which says:]\n{words}", spoken=words)
            return OpenedFile(f"{saved}\n[It is a recording, which says:]\n{words}")
        if kind is not FileKind.SQLITE:
            _check_size(len(content), textfiles.LARGEST_FILE)
        if kind is FileKind.EXCEL:  # it is kept, for `_tables_in` and the queries that follow
            await querying.describe(locked.services, origin.audience, real)
        elif kind in DOCUMENTS:
            await text_of(locked.services, content, path)
    except (Unreadable, ToolError, OSError) as error:
        reason = cause_of(error)
        told: str = text("file_unread", origin.language, name=real.name, reason=reason)
        if isinstance(error, Unreadable) and error.key == "cause_no_transcriber":
            told += f"\n\n{await VOICE.how_to_add(locked.store, locked.settings, origin)}"
        outbox.reply(batch, origin, told)
        return OpenedFile(f"{saved}\n[You cannot read it, and they were told why: {reason}]")
    if kind in (FileKind.SQLITE, FileKind.EXCEL) or path.lower().endswith(_TABLE_SUFFIXES):
        return OpenedFile(f"{saved}\n{await _tables_in(locked, origin, real)}", family="data")
    return OpenedFile(saved)


async def _follow_language(locked: LockedConversation, origin: Origin, spoken: str) -> None:
    if person := await people.get(locked.store, origin.person):
        with contextlib.suppress(Conflict):  # then their next voice note does it
            await people.follow_language(locked.store, person, origin.language, spoken)


async def _tables_in(locked: LockedConversation, origin: Origin, real: Path) -> str:
    """Describe a file's tables, so that the model's first call can be the query itself."""
    try:
        tables = await querying.describe(locked.services, origin.audience, real)
    except (Unreadable, ToolError) as error:
        return f"[query_sql cannot read it as a table: {error}]"
    shown = clip(locked.services.redact(tables), _TABLES_CHARS)
    return f"[query_sql(paths, sql) can query it. Its tables, with their first rows:]\n{shown}"


def _check_size(size: int, limit: int) -> None:
    if size > limit:
        raise Unreadable.of("cause_size", value=limit // 2**20)


async def _transcript(
    locked: LockedConversation, batch: Batch, said: Said, file: Attachment, sound: bytes
) -> str:
    """Transcribe a recording.

    It is kept until the message is consumed, so that a crash does not pay for it again.
    """
    key, settings = f"transcript:{file.id}", locked.settings
    if (words := await locked.store.redis.get(key)) is None:
        if settings.transcriber == "none":
            raise Unreadable.of("cause_switched_off")
        if settings.transcriber == "local":
            if local.must_fetch(settings):
                notice, now = (
                    text("transcriber_fetching", said.origin.language),
                    locked.lease.batch(),
                )
                outbox.reply(now, said.origin, notice)
                await now.commit()
            words = await local.transcribe(locked.services, sound)
        else:
            words = await transcription.transcribe(locked.services, said.origin, sound)
        await locked.store.redis.set(key, words, ex=3600)
    batch.add("DEL", key)
    if not words:
        raise Unreadable.of("cause_no_speech")
    return str(words)
