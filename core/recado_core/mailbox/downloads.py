"""Attachments on their way from a platform to a workspace. The turn waits; the gateway fetches."""

import re
from collections.abc import Sequence

from recado_core.mailbox import inbox
from recado_core.mailbox.messages import Attachment, Origin
from recado_core.storage.declared import WorkspaceFolder, wordless
from recado_core.storage.records import Record, Text
from recado_core.storage.store import Batch, Store

_FETCHED = "downloads:fetched"  # attachment id -> Fetched


class WantedDownload(Record):
    origin: Origin
    attachment: Attachment


class Fetched(Record):
    """The outcome of a download.

    `path` is relative to the workspace. Without one, `problem` is what the person was told.
    """

    path: Text | None = None
    problem: Text | None = None


def _key(platform: str) -> str:
    return f"downloads:wanted:{platform}"


def want(batch: Batch, origin: Origin, attachment: Attachment) -> None:
    wanted = WantedDownload(origin=origin, attachment=attachment)
    batch.add("HSET", _key(origin.chat.platform), attachment.id, wanted.dump())


async def wanted(store: Store, platform: str) -> list[WantedDownload]:
    return [WantedDownload.load(stored) for stored in await store.redis.hvals(_key(platform))]


def finish(batch: Batch, wanted: WantedDownload, result: Fetched) -> None:
    batch.add("HDEL", _key(wanted.origin.chat.platform), wanted.attachment.id)
    batch.add("HSET", _FETCHED, wanted.attachment.id, result.dump())
    inbox.wake(batch, wanted.origin.conversation)


async def results(store: Store, attachments: Sequence[Attachment]) -> list[Fetched] | None:
    """Give the attachments' downloads, or None while any is still on its way."""
    stored = await store.redis.hmget(_FETCHED, [a.id for a in attachments]) if attachments else []
    return [Fetched.load(result) for result in stored] if all(stored) else None


def forget(batch: Batch, attachments: Sequence[Attachment]) -> None:
    for attachment in attachments:
        batch.add("HDEL", _FETCHED, attachment.id)


def safe_name(given: str) -> str:
    """Make a name for a file in `received/` of the one that its sender gave."""
    return re.sub(r"[^\w.() -]", "_", given)[-60:].lstrip(". -") or "file"


RECEIVED = WorkspaceFolder(name="received", untrusted=True)
DATA = wordless("downloads", "downloads:*", lasts="until its message is read")
