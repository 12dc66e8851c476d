"""What a turn tells the person: the model's words, the receipts, and what was not done."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from recado_core.mailbox import outbox
from recado_core.mailbox.messages import Button, File
from recado_core.mailbox.receipts import Receipt
from recado_core.storage.store import Batch
from recado_core.text.catalogue import text
from recado_core.text.markdown import shorten
from recado_core.transcript import ToolCall
from recado_tools import sentences
from recado_tools.gates.rule_of_two import with_links_in_sight
from recado_tools.tool import Effect, Tool
from recado_workers.runtime import hooks
from recado_workers.turns.entries import Finished, Replied
from recado_workers.turns.journal import Turn

_MOST_ROWS = 5  # Discord's limit
_MOST_LINES = 15


@dataclass
class TurnReport:
    """All that the person has not yet been shown. It makes one notification."""

    parts: list[str | Receipt] = field(default_factory=list)  # in the order that they came
    files: list[File] = field(default_factory=list)
    lines: list[str] = field(default_factory=list)  # about calls that have no receipt
    departures: str = ""  # what left the machine with no tap

    @property
    def words(self) -> str:
        return "\n\n".join(part for part in self.parts if isinstance(part, str))

    @property
    def receipts(self) -> list[Receipt]:
        return [part for part in self.parts if isinstance(part, Receipt)]

    def markdown(self, *, asides: bool = True) -> str:
        blocks = []
        for part in self.parts:
            blocks += [part] if isinstance(part, str) else [part.text, part.aside if asides else ""]
        return "\n\n".join(
            filter(None, [*blocks, "\n".join(self.lines), self.departures if asides else ""])
        )

    def send(
        self,
        batch: Batch,
        turn: Turn,
        *,
        notice: str = "",
        buttons: Sequence[Sequence[Button]] = (),
        silent: bool = False,
        handle: str | None = None,
    ) -> None:
        """Put it in the outbox, in place of the turn's preview."""
        markdown = "\n\n".join(filter(None, [self.markdown(), notice]))
        for number, file in enumerate(self.files, 1):
            notifies = not (silent or markdown) and number == len(self.files)
            outbox.reply(batch, turn.origin, "", file=file, silent=not notifies)
        rows = [*_rows_of(self.receipts)[: _MOST_ROWS - len(buttons)], *buttons]
        outbox.reply(
            batch,
            turn.origin,
            markdown,
            buttons=rows,
            silent=silent,
            handle=handle,
            supersedes=turn.preview_handle,
        )


def of(turn: Turn, tools: Mapping[str, Tool], *, lists_deeds: bool = False) -> TurnReport:
    """Gather what is unshown. With `lists_deeds`, a change that has no receipt gets a line too."""
    report = TurnReport(departures=departures(turn.unshown_departures, turn.origin.language))
    calls = turn.every_call()
    for entry in turn.unshown:
        if isinstance(entry, Replied):
            words = with_links_in_sight(entry.message.content.strip(), turn.provenance)
            words = hooks.tidied(words) if entry.message.tool_calls else words
            if words and words not in report.parts:
                report.parts.append(words)
            continue
        report.files += entry.files
        if entry.receipt:
            report.parts.append(entry.receipt)
        elif key := _line_for(turn, tools, entry, lists_deeds=lists_deeds):
            said = sentences.of_call(tools, calls[entry.slot], turn.origin.language)
            report.lines.append(text(key, turn.origin.language, call=said))
    report.lines = list(dict.fromkeys(report.lines))
    if (more := len(report.lines) - _MOST_LINES) > 1:
        report.lines[_MOST_LINES:] = [text("card_more", turn.origin.language, count=more)]
    return report


def departures(sent: Sequence[str], language: str) -> str:
    """Write one line for all that was searched for or opened while private data could have gone
    along.
    """
    return text("report_departures", language, what="; ".join(dict.fromkeys(sent))) if sent else ""


def _line_for(
    turn: Turn, tools: Mapping[str, Tool], result: Finished, *, lists_deeds: bool
) -> str | None:
    """The key of the text that says how a call with no receipt went, if that needs saying."""
    tool = tools.get(turn.every_call()[result.slot].name)
    if result.accounted_for or result.files or result.conclusion is not None:
        return None
    if result.in_doubt and not (tool and tool.effect is Effect.READS):
        return "report_in_doubt"
    if not result.went_wrong:
        return "report_done" if lists_deeds and tool and tool.changes_something else None
    if _was_tried_again(turn, tools, result):
        return None
    if result.held_back:
        return "report_held_back"
    return "report_failed" if result.slot in turn.started else "report_not_done"


def _was_tried_again(turn: Turn, tools: Mapping[str, Tool], failure: Finished) -> bool:
    """Say whether a later reply has put it right, or waits on a card to do so."""
    failed, language = turn.every_call()[failure.slot], turn.origin.language
    later = list(_later_successes(turn, failure.slot))
    if (tool := tools.get(failed.name)) is None:
        return bool(later)
    again = [call for call in later if call.name == failed.name]
    # A change is put right only by the same change. Any other read or command may serve as well.
    if not tool.changes_something or failure.ran_to_its_end or tool.parse(failed) is None:
        return bool(again)
    wanted = sentences.of_call(tools, failed, language)
    return any(sentences.of_call(tools, call, language) == wanted for call in again)


def _later_successes(turn: Turn, slot: str) -> Iterator[ToolCall]:
    failed_in = next(n for n in range(len(turn.steps)) if slot in turn.calls(n))
    for step in range(failed_in + 1, len(turn.steps)):
        for later, call in turn.calls(step).items():
            if later not in turn.finished or not turn.finished[later].went_wrong:
                yield call


def _rows_of(receipts: Sequence[Receipt]) -> list[list[Button]]:
    """A row for each receipt. Buttons that would read the same say what each is for."""
    unique = {button: receipt for receipt in receipts for button in receipt.buttons}
    uses = Counter(button.label for button in unique)
    rows: dict[Receipt, list[Button]] = {}
    for button, receipt in unique.items():
        if uses[button.label] > 1 and receipt.about:
            button = button.but(label=f"{button.label}: {shorten(receipt.about, 30)}")
        rows.setdefault(receipt, []).append(button)
    return list(rows.values())
