"""The week as a picture: one narrow column, in letters that a phone shows unzoomed."""

import base64
import io
import unicodedata
import zlib
from typing import Any

from recado_features.documents import fonts
from recado_features.week import Week, WeekEntry

_WIDTH, _MARGIN, _ROW, _TIME_WIDTH = 1080, 40, 58, 270
_TALLEST = 2560  # Telegram shrinks a taller photo
_INK, _DIM, _BAND = "#1f2430", "#5f6775", "#eef1f6"
_COLOURS = ("#1a63c7", "#b8430f", "#1c7c45", "#8a3fb8", "#b0245d", "#0b7285", "#7a5c00", "#495057")


class _Pen:
    """Writes in DejaVu, or in Noto where there is Chinese, Japanese or Korean. Emoji are left out."""

    def __init__(self, picture: Any) -> None:
        from PIL import ImageDraw, ImageFont

        plain, wide = fonts.folders()
        self.draw = ImageDraw.Draw(picture)
        self._plain = ImageFont.truetype(plain / "DejaVuSans.ttf", 34)
        self._bold = ImageFont.truetype(plain / "DejaVuSans-Bold.ttf", 36)
        self._wide = ImageFont.truetype(next(wide.glob("*.otf")), 34)

    def _font(self, text: str, bold: bool) -> Any:
        if any(unicodedata.east_asian_width(letter) == "W" for letter in text):
            return self._wide
        return self._bold if bold else self._plain

    def width(self, text: str) -> float:
        return float(self._font(text, False).getlength(text))

    def write(
        self,
        x: float,
        y: int,
        text: str,
        room: float,
        colour: str,
        *,
        bold: bool = False,
        anchor: str = "lm",
    ) -> float:
        """Write what fits in `room`, and give its width."""
        text = " ".join(
            "".join(
                c for c in text if unicodedata.category(c) not in ("So", "Cf") and c != "\ufe0f"
            ).split()
        )
        font = self._font(text, bold)
        while len(text) > 1 and font.getlength(text) > room:
            text = text[:-2].rstrip() + "…"
        self.draw.text((x, y + _ROW // 2), text, colour, font, anchor=anchor)
        return float(font.getlength(text))


def draw(week_json: bytes) -> list[str]:
    """Draw the week as PNG files in base64. A full week takes more than one."""
    week = Week.model_validate_json(week_json)
    colours = _colours({entry.who for day in week.days for entry in day.entries})
    pages: list[list[str | WeekEntry]] = [[]]
    for day in week.days:
        if (len(pages[-1]) + len(day.entries) + 3) * _ROW > _TALLEST and pages[-1]:
            pages.append([])
        pages[-1] += [day.title, *day.entries]
    return [_page(week.title, rows, colours) for rows in pages]


def _colours(names: set[str]) -> dict[str, str]:
    """Give each person a colour that comes from their name, so that it stays from week to week."""
    chosen: dict[str, str] = {}
    for name in sorted(name for name in names if name and "," not in name):
        first = zlib.crc32(name.encode()) % len(_COLOURS)
        liked = (*_COLOURS[first:], *_COLOURS[:first])
        chosen[name] = next((one for one in liked if one not in chosen.values()), liked[0])
    return dict.fromkeys(names, _DIM) | chosen


def _page(title: str, rows: list[str | WeekEntry], colours: dict[str, str]) -> str:
    from PIL import Image

    picture = Image.new("RGB", (_WIDTH, (len(rows) + 2) * _ROW), "white")
    pen, right = _Pen(picture), _WIDTH - _MARGIN
    pen.write(_MARGIN, _ROW // 4, title, right - _MARGIN, _INK, bold=True)
    for number, row in enumerate(rows):
        y = _ROW * 3 // 2 + number * _ROW
        if isinstance(row, str):
            pen.draw.rectangle((0, y + 3, _WIDTH, y + _ROW - 3), _BAND)
            pen.write(_MARGIN, y, row, right - _MARGIN, _INK, bold=True)
            continue
        pen.write(_MARGIN, y, row.time, _TIME_WIDTH - 20, _DIM)
        spare = right - _MARGIN - _TIME_WIDTH - 24 - pen.width(row.what)
        taken = pen.write(right, y, row.who, max(spare, 260), colours[row.who], anchor="rm")
        pen.write(
            _MARGIN + _TIME_WIDTH, y, row.what, right - _MARGIN - _TIME_WIDTH - taken - 24, _INK
        )
    saved = io.BytesIO()
    picture.save(saved, "PNG", compress_level=1)
    return base64.b64encode(saved.getvalue()).decode()
