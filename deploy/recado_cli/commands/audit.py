"""recado audit"""

import asyncio
import csv
import json
import sys
from datetime import UTC, datetime
from enum import StrEnum
from typing import Annotated, Any
from zoneinfo import ZoneInfo

import typer

from recado_cli.commands import account_named, app, prepare
from recado_cli.stores import running_stores
from recado_core.errors import SetupError
from recado_core.oversight import audit_log
from recado_core.oversight.redaction import Redactor
from recado_core.settings import Settings
from recado_core.text.markdown import shorten, visible

_COLUMNS = ("number", "at", "kind", "action", "account", "audience", "content", "digest", "hash")


class AuditFormat(StrEnum):
    TEXT = "text"
    JSON = "json"
    CSV = "csv"


@app.command()
def audit(
    kind: Annotated[
        str | None,
        typer.Option(help="tool, gate, approval, link, people, settings, console or undo."),
    ] = None,
    person: Annotated[str | None, typer.Option(help="Only this account's entries.")] = None,
    since: Annotated[datetime | None, typer.Option(help="In the installation's time zone.")] = None,
    contains: Annotated[str, typer.Option(help="Only entries whose content holds this.")] = "",
    form: Annotated[
        AuditFormat, typer.Option("--format", help="json is one object a line.")
    ] = AuditFormat.TEXT,
    verify: Annotated[
        bool, typer.Option("--verify", help="Check the chain; exit 1 if broken.")
    ] = False,
) -> None:
    """Filter, export or verify the audit log."""
    settings = prepare("audit", quiet=True)
    if verify:
        return asyncio.run(_verify(settings))
    earliest = since.replace(tzinfo=ZoneInfo(settings.timezone)).timestamp() if since else 0
    account = account_named(settings, person) if person else None
    entries = asyncio.run(_read(settings))
    rows = [
        _row(entry)
        for entry in entries
        if kind in (None, entry.link.event.kind)
        and account in (None, entry.link.event.account)
        and entry.link.event.at >= earliest
        and contains.casefold() in (entry.content or "").casefold()
    ]
    if not rows:
        kinds = ", ".join(sorted({entry.link.event.kind for entry in entries}))
        why = f"No entry matches. The log has these kinds: {kinds}."
        print(why if entries else "The audit log is empty.", file=sys.stderr)
    if form is AuditFormat.CSV:
        csv.writer(sys.stdout).writerows([_COLUMNS, *(map(_inert, row.values()) for row in rows)])
        return
    for row in rows:
        content = "[erased]" if row["content"] is None else shorten(row["content"], 100)
        line = f"{row['number']} {row['at']} {row['account'] or 'server'} {row['kind']} {row['action']}"
        print(json.dumps(row) if form is AuditFormat.JSON else visible(f"{line}  {content}"))


def _row(entry: audit_log.AuditEntry) -> dict[str, Any]:
    link, event = entry.link, entry.link.event
    at = datetime.fromtimestamp(event.at, UTC).isoformat(timespec="seconds")
    facts = (at, event.kind, event.action, event.account, event.audience)
    return dict(
        zip(_COLUMNS, (link.number, *facts, entry.content, link.digest, link.hash), strict=True)
    )


def _inert(value: object) -> object:
    """A spreadsheet would run a cell that starts like a formula."""
    risky = isinstance(value, str) and value.lstrip().startswith(("=", "+", "-", "@"))
    return f"'{value}" if risky else value


async def _read(settings: Settings) -> list[audit_log.AuditEntry]:
    async with running_stores(settings) as store:
        await audit_log.chain(store, Redactor(settings))
        return [entry async for entry in audit_log.entries(store)]


async def _verify(settings: Settings) -> None:
    async with running_stores(settings) as store:
        await audit_log.chain(store, Redactor(settings))
        try:
            count, newest = await audit_log.verify(store)
        except audit_log.BrokenChain as broken:
            raise SetupError(f"The audit log is broken: {broken}.") from None
    print(f"The chain of {count} entries is intact. Its newest hash is {newest}")
