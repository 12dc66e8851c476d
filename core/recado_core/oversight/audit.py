"""The audit log: every tool call, gate decision, approval, link and change of settings."""

import time

from pydantic import Field

from recado_core.identity.ids import AccountId, AudienceId
from recado_core.mailbox.messages import Origin
from recado_core.storage.records import Record, Text
from recado_core.storage.store import Batch

UNCHAINED = "audit:unchained"


class AuditEvent(Record):
    kind: str  # tool, gate, approval, link, people, settings or undo
    action: str  # a word or two of ours. It can never be erased, so it holds no one's content
    account: AccountId | None = None
    audience: AudienceId | None = None
    content: Text = ""
    at: float = Field(default_factory=time.time)


def note(batch: Batch, origin: Origin | None, kind: str, action: str, content: str = "") -> None:
    """Add an entry to the audit log. With no `origin`, it was done on the server itself."""
    event = AuditEvent(kind=kind, action=action, content=content)
    if origin:
        event = event.but(account=origin.account, audience=origin.audience)
    batch.add("RPUSH", UNCHAINED, event.dump())
