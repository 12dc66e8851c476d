"""The demo's conversation as a picture, drawn from the messages that were really exchanged."""

import html
import textwrap
from dataclasses import dataclass

from rich.console import Console

from recado_bot.adapters.base import Event, Part
from recado_bot.adapters.terminal import TerminalAdapter
from recado_core.identity.ids import MessageId, new_id
from recado_core.mailbox.messages import Chat, Incoming

_COLUMN, _MARGIN, _LINE, _LETTER, _LETTERS = 400, 14, 20, 7.6, 42


@dataclass(frozen=True)
class Bubble:
    text: str
    mine: bool = False
    buttons: tuple[tuple[str, ...], ...] = ()


class Recorder(TerminalAdapter):
    """A chat app that keeps each message as it first appeared."""

    def __init__(self, console: Console) -> None:
        super().__init__(console)
        self.bubbles: dict[str, Bubble] = {}

    async def submit(self, event: Event) -> None:
        if isinstance(event, Incoming):
            self.bubbles[new_id()] = Bubble(event.text, mine=True)
        await super().submit(event)

    async def send(self, chat: Chat, part: Part) -> MessageId:
        message = await super().send(chat, part)
        rows = tuple(tuple(button.label for button in row) for row in part.buttons)
        self.bubbles[message] = Bubble(part.body.text, buttons=rows)
        return message


def as_svg(bubbles: list[Bubble]) -> str:
    """Draw the chat in two columns, like two phones side by side.

    The second starts with a message of theirs.
    """
    starts = [number for number, bubble in enumerate(bubbles) if bubble.mine]
    cut = min(starts, key=lambda n: max(_column(bubbles[:n])[1], _column(bubbles[n:])[1]))
    columns = [_column(bubbles[:cut]), _column(bubbles[cut:])]
    height = max(bottom for _, bottom in columns) + _MARGIN
    screen = f'<rect width="{_COLUMN}" height="{height}" rx="18" fill="#e4edf3"/>'
    drawn = (
        f'<g transform="translate({number * (_COLUMN + _MARGIN)})">{screen}\n{shapes}</g>\n'
        for number, (shapes, _) in enumerate(columns)
    )
    size = f'width="{2 * _COLUMN + _MARGIN}" height="{height}"'
    font = 'font-family="Helvetica, Arial, sans-serif" font-size="15"'
    return f'<svg xmlns="http://www.w3.org/2000/svg" {size} {font}>\n{"".join(drawn)}</svg>\n'


def _column(bubbles: list[Bubble]) -> tuple[str, int]:
    shapes, top = "", _MARGIN
    for bubble in bubbles:
        lines = [w for line in bubble.text.splitlines() for w in textwrap.wrap(line, _LETTERS)]
        width = (_LETTERS if bubble.buttons else max(map(len, lines), default=0)) * _LETTER + 26
        left = _COLUMN - _MARGIN - width if bubble.mine else _MARGIN
        shapes += _box(left, top, width, lines, "#cdf0c2" if bubble.mine else "#ffffff")
        top += _LINE * len(lines) + 19
        for row in bubble.buttons:
            for place, name in enumerate(row):
                each = (width + 3) / len(row)
                shapes += _box(left + place * each, top, each - 3, [name], "#bcd3e6", centred=True)
            top += _LINE + 19
        top += 6
    return shapes, top


def _box(
    left: float, top: int, width: float, lines: list[str], fill: str, *, centred: bool = False
) -> str:
    place = (
        f'x="{left + width / 2:.0f}" text-anchor="middle"' if centred else f'x="{left + 12:.0f}"'
    )
    size = f'width="{width:.0f}" height="{_LINE * len(lines) + 16}"'
    words = (
        f'<text {place} y="{top + 3 + _LINE * number}">{html.escape(line)}</text>'
        for number, line in enumerate(lines, 1)
    )
    return f'<rect x="{left:.0f}" y="{top}" {size} rx="12" fill="{fill}"/>{"".join(words)}\n'
