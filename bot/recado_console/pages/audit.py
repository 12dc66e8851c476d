"""The audit log."""

from starlette.exceptions import HTTPException
from starlette.responses import Response

from recado_console.audit_words import KINDS, AuditWords, Row
from recado_console.viewer import Viewer
from recado_console.visit import Visit
from recado_core.oversight import audit_log
from recado_core.schedules import stored

_PAGE = 50
_LONGEST_QUERY = 200
_MOST_READ = 5000  # for one page, so that a rare kind does not hold it up


async def show(visit: Visit) -> Response:
    await audit_log.chain(visit.store, visit.resources.redact)  # so that the newest are there
    viewer, query = await Viewer.of(visit), visit["q"].strip()[:_LONGEST_QUERY]
    words = AuditWords(viewer, await stored.everything(visit.store))
    kind, shown, older, read = visit["kind"], list[Row](), 0, 0
    past, wanted = visit.number("before") or None, query.replace("_", " ").casefold().split()
    async for entry in audit_log.entries(visit.store, newest_first=True, past=past):
        if len(shown) == _PAGE or (read := read + 1) > _MOST_READ:
            older = entry.link.number + 1
            break
        if kind in ("", entry.link.event.kind) and (row := words.row(entry)).has(wanted):
            shown.append(row)
    return visit.page(
        "audit", rows=shown, kinds=KINDS, kind=kind, query=query, older=older, past=past
    )


async def verify(visit: Visit) -> Response:
    try:
        count, newest = await audit_log.verify(visit.store)
    except audit_log.BrokenChain as error:
        raise HTTPException(409, f"The audit log is not as it was written: {error}.") from None
    notice = f"The chain is whole. Entries: {count:,}. The newest hash is {newest}."
    return visit.redirect("/audit", notice)
