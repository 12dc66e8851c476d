"""From the coordinator's last message to what the people get."""

import base64
import logging
import re
from datetime import UTC

from recado_core.errors import Unreadable
from recado_core.identity import people
from recado_core.mailbox import activity, outbox
from recado_core.mailbox.messages import File
from recado_core.oversight.traces import Step
from recado_core.storage.store import Batch
from recado_core.text.catalogue import text
from recado_core.text.markdown import Markdown, literal, shorten
from recado_features.documents import names, writers
from recado_features.research import (
    COORDINATOR,
    SPECIALIST,
    board,
    progress,
    remembering,
    report,
)
from recado_features.research.board import Board
from recado_features.research.citing import findings, judging, showing
from recado_features.research.data import FOLDER
from recado_tools import outgoing
from recado_tools.gates.rule_of_two import with_links_in_sight
from recado_tools.parsing.pool import parse
from recado_tools.tool import ToolError
from recado_tools.workspace import saving
from recado_workers.runtime import hooks
from recado_workers.runtime.services import LockedConversation
from recado_workers.turns import tasks
from recado_workers.turns.journal import Turn
from recado_workers.turns.report import departures

log = logging.getLogger(__name__)


@hooks.task_ended
async def deliver_report(event: hooks.TaskEnded) -> None:
    locked, turn, batch, origin = event.locked, event.turn, event.batch, event.turn.origin
    if event.task.kind != COORDINATOR:
        return
    shared = await board.load(locked.store, turn.id) or Board()
    turn.trace += [
        Step(kind="agent", title=SPECIALIST, content=shared.questions[number], turn=notes.turn)
        for number, notes in sorted(shared.notes.items())
    ]
    written, reason = event.answer, Markdown(event.answer)
    if event.failure:
        nothing = all(notes.failed for notes in shared.notes.values())
        if nothing or await activity.is_stopped(locked.store, origin):
            notice = text("research_failed", origin.language, question=turn.request, reason=reason)
            shown = f"{notice}\n\n{departures(shared.departures, origin.language)}".strip()
            outbox.reply(batch, origin, shown, supersedes=progress.handle(turn.id))
            occasion = f"[Research: {turn.request}]"
            return tasks.add_to_history(batch, origin, occasion, notice, turn.provenance)
        notice = text("research_findings_only", origin.language, reason=reason)
        written = f"{notice}\n{report.DIVIDER}\n{shared.written()}"
    await _deliver(locked, batch, turn, shared, written)


async def _deliver(
    locked: LockedConversation, batch: Batch, turn: Turn, shared: Board, written: str
) -> None:
    origin, language, provenance = turn.origin, turn.origin.language, turn.provenance
    for notes in shared.notes.values():
        provenance |= notes.provenance
    written, options = report.take_options(with_links_in_sight(written, provenance))
    ids = [
        *findings.ids_in(written),
        *(i for notes in shared.notes.values() for i in notes.findings),
    ]
    known = await findings.load(locked.settings, origin.audience, ids)
    short, whole = (report.mark_unverified(p, provenance, language) for p in report.split(written))
    title, body = report.titled(whole, turn.said)
    numbering = await judging.numbering_for(locked, turn, known, short, body)
    answer, body = numbering.apply(short), numbering.apply(body)
    remarks = showing.disputes(numbering, answer, language)
    if failed := [
        shorten(shared.questions[n], 80) for n, one in shared.notes.items() if one.failed
    ]:
        remarks.append(text("research_partial", language, questions="; ".join(failed)))
    read = [url for notes in shared.notes.values() for url in notes.read]
    remarks.append(showing.tally(numbering, read, language))
    cited = numbering.all_in_order()
    person = await people.get(locked.store, origin.person)
    zone = person.zone(locked.settings) if person else UTC
    sources = [showing.source(one, number, language, zone) for number, one in enumerate(cited, 1)]
    heading = [f"## {text('research_sources', language)}"] * bool(cited)
    markdown = "\n\n".join([f"# {literal(title)}", body, *remarks, *heading, *sources]) + "\n"

    name = await _save(locked, batch, turn, markdown)
    kept = await showing.remember(batch, origin, turn.said, numbering, options)
    offered = {"deeper": True, "sources": cited, "vote": options and not origin.chat.private}
    buttons = [showing.button(action, kept, language) for action, on in offered.items() if on]
    outbox.reply(
        batch,
        origin,
        "\n\n".join([answer, *remarks, departures(shared.departures, language)]).strip(),
        file=await _for_a_phone(locked, turn, title, markdown),
        buttons=[buttons],
        supersedes=progress.handle(turn.id),
    )
    if not origin.chat.private:
        remembering.keep_report(batch, origin, turn.id, turn.said, whole)
    # With its marks and not its numbers, so that a follow-up's claims are checked again.
    listed = (f"{number}. {one.line}" for number, one in enumerate(cited, 1))
    occasion = f"[Research, saved as research/{name}: {turn.said}]"
    tasks.add_to_history(
        batch, origin, occasion, "\n".join([whole, "", *listed]).strip(), provenance
    )


async def _for_a_phone(locked: LockedConversation, turn: Turn, title: str, markdown: str) -> File:
    options = {"title": title, "for_phone": True}
    try:
        pdf = await parse(locked.services, writers.pdf, markdown.encode(), seconds=60, **options)
        name = names.readable(title, ".pdf")
        return await outgoing.keep_file(
            locked.settings, turn.origin, turn.id, name, base64.b64decode(pdf)
        )
    except (Unreadable, OSError) as error:
        log.warning("A report is sent as Markdown, since no PDF could be made: %s", error)
        return File(name=names.readable(title, ".md"), text=markdown)


async def _save(locked: LockedConversation, batch: Batch, turn: Turn, markdown: str) -> str:
    """The name is the same if this is repeated, and no other file's."""
    words = "-".join(re.findall(r"\w+", turn.said.lower())[:6])[:50] or "report"
    name = f"{words}-{turn.id[-6:]}.md"
    await locked.lease.check()
    try:
        await saving.save(
            locked.services, batch, turn.origin, FOLDER, name, lambda _: markdown.encode()
        )
    except (OSError, ToolError) as error:
        log.warning("A report is sent, but could not be saved: %s", error)
    return name
