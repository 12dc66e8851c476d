"""One message that says how far the research is, and what is being read."""

from recado_core.identity.ids import TurnId
from recado_core.mailbox import outbox
from recado_core.mailbox.messages import Origin
from recado_core.storage.store import Batch
from recado_core.text.catalogue import text
from recado_core.text.markdown import literal, shorten
from recado_features.research.board import Board


def handle(turn: TurnId) -> str:
    return f"{turn}.progress"


def show(batch: Batch, origin: Origin, turn: TurnId, question: str, board: Board) -> None:
    lines: list[str] = [text("research_progress", origin.language, question=shorten(question, 120))]
    for number, asked in enumerate(board.questions):
        notes = board.notes.get(number)
        lines.append(
            f"{'…' if not notes else '✗' if notes.failed else '✓'} {literal(shorten(asked, 80))}"
        )
        if not notes and number in board.doing:
            lines.append(f"↳ _{literal(board.doing[number])}_")
    outbox.reply(batch, origin, "\n".join(lines), handle=handle(turn), silent=True)
