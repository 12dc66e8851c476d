"""A chart as a PNG in base64, with type large enough for a phone."""

import base64
import functools
import io
import os
import re
import textwrap
import unicodedata
from typing import Any

from recado_core.errors import Unreadable
from recado_features.documents import fonts

Series = dict[str, list[float | None]]

_INCHES, _DPI, _POINTS = 6, 200, 13  # at a phone's width, its type is about that of the chat
_MOST_VALUES_WRITTEN = 24
_MOST_TICKS = 6
_SQL = re.compile(r"\w+\(")  # a column that a query did not name, such as sum(amount)
_COLOURS = "#0072b2 #e69f00 #009e73 #cc79a7 #56b4e9 #d55e00 #7a5195 #8c8c00 #666666 #a6761d".split()  # noqa: SIM905


def draw(
    _: bytes, *, kind: str, title: str, labels: list[str], series: Series, language: str, cache: str
) -> str:
    os.environ["MPLCONFIGDIR"] = cache  # where it keeps its list of fonts
    import matplotlib
    from babel.numbers import format_decimal
    from cycler import cycler
    from matplotlib.figure import Figure

    def shown(value: float | None) -> str:
        pattern = "@@@" if value and abs(value) < 1 else "#,##0.##"
        return "" if value is None else format_decimal(value, pattern, locale=language)

    style: dict[Any, Any] = {
        "font.family": _families_for("".join([title, *labels, *series, shown(-1234.5)])),
        "font.size": _POINTS,
        "text.parse_math": False,  # or two dollar signs would start a formula
        "axes.prop_cycle": cycler(color=_COLOURS),
        "axes.spines.top": False,
        "axes.spines.right": False,
    }
    with matplotlib.rc_context(style):
        figure = Figure((_INCHES, 5), _DPI, layout="constrained")
        figure.suptitle(_wrapped(title, 40), fontsize=_POINTS + 3)
        plot = {"bar": _bars, "line": _lines, "pie": _pie}[kind]
        drawn, names = plot(axes := figure.add_subplot(), labels, series, shown)
        if len(names) > 1 or kind == "pie":
            columns = 1 if max(map(_width, names)) > 18 else 2
            names = [_wrapped(name, 42) for name in names]
            figure.legend(drawn, names, loc="outside lower center", ncols=columns, frameon=False)
            figure.set_figheight(figure.get_figheight() + 0.3 * len(names) / columns)
        elif names[0].casefold() not in title.casefold() and not _SQL.match(names[0]):
            axes.set_title(_wrapped(names[0], 36), loc="left", fontsize=_POINTS, color="#555555")
        figure.savefig(saved := io.BytesIO(), format="png")
    return base64.b64encode(saved.getvalue()).decode()


def _bars(axes: Any, labels: list[str], series: Series, shown: Any) -> tuple[list[Any], list[str]]:
    """Draw bars. They lie flat where their names or values would not fit side by side."""
    count = len(labels) * len(series)
    widest = max(_width(shown(value)) for values in series.values() for value in values)
    flat = max(map(_width, labels)) * len(labels) > 40 or widest * count > 42
    drawn, thickness = [], 0.8 / len(series)
    for number, values in enumerate(series.values()):
        places = [at - 0.4 + thickness * (number + 0.5) for at in range(len(labels))]
        bars = (axes.barh if flat else axes.bar)(places, [v or 0 for v in values], thickness)
        axes.bar_label(bars, list(map(shown, values)), padding=3, fontsize=_POINTS - 1)
        drawn.append(bars)
    named, measured = (axes.yaxis, axes.xaxis) if flat else (axes.xaxis, axes.yaxis)
    names = [_wrapped(label, 20) for label in labels]
    named.set_ticks(range(len(labels)), names)
    measured.set_visible(False)  # each bar has its value
    axes.spines["bottom" if flat else "left"].set_visible(False)
    axes.margins(**{"x": 0.1 + widest * 0.03, "y": 0.01} if flat else {"y": 0.12})
    if flat:
        axes.invert_yaxis()
        row = max(0.28 * len(series), 0.3 + 0.22 * max(name.count("\n") for name in names))
        axes.figure.set_figheight(max(4, 1.2 + row * len(labels)))
    return drawn, list(series)


def _lines(axes: Any, labels: list[str], series: Series, shown: Any) -> tuple[list[Any], list[str]]:
    marker = "o" if len(labels) <= _MOST_VALUES_WRITTEN else None
    drawn = [
        axes.plot([float("nan") if v is None else v for v in values], marker=marker, lw=2.5)[0]
        for values in series.values()
    ]
    widest = max(map(_width, labels))
    step = -(-len(labels) // max(_MOST_TICKS, 40 // (widest + 1)))
    names = [_wrapped(label, 18, lines=1) for label in labels[::step]]
    slant = {"rotation": 35, "ha": "right"} if (widest + 1) * len(names) > 42 else {}
    axes.set_xticks(range(0, len(labels), step), names, **slant)
    axes.yaxis.set_major_formatter(lambda value, _: shown(round(value, 9)))
    axes.grid(axis="y", color="#dddddd")
    return drawn, list(series)


def _pie(axes: Any, labels: list[str], series: Series, shown: Any) -> tuple[list[Any], list[str]]:
    values = [value or 0 for value in next(iter(series.values()))]
    wedges = axes.pie(
        values,
        autopct=lambda share: f"{share:.0f}%" if share >= 4 else "",
        pctdistance=1.17,
        startangle=90,
        counterclock=False,
        wedgeprops={"edgecolor": "white"},
    )[0]
    return list(wedges), [f"{n}: {shown(v)}" for n, v in zip(labels, values, strict=True)]


def _width(text: str) -> int:
    return sum(1 + (unicodedata.east_asian_width(letter) in "WF") for letter in text) or 1


def _wrapped(text: str, width: int, lines: int = 3) -> str:
    """What does not fit is cut from the middle, since long names often differ only at the end."""
    letters = max(width * len(text) // _width(text), 4)
    if len(rows := textwrap.wrap(text, letters)) <= lines:
        return "\n".join(rows)
    start = text[: letters // 2] if lines == 1 else ""
    return "\n".join([*rows[: lines - 1], f"{start}…{text[len(start) + 1 - letters :].lstrip()}"])


@functools.cache
def _installed() -> list[tuple[str, str]]:
    """Each upright font's family and file. Ours come first, then those without serifs."""
    from matplotlib.font_manager import findSystemFonts, fontManager

    known = {font.fname for font in fontManager.ttflist}
    for file in {*fonts.folders()[1].glob("*.otf"), *findSystemFonts()}:
        if str(file) not in known and "emoji" not in str(file).lower():  # those have no outlines
            fontManager.addfont(str(file))
    upright = (f for f in fontManager.ttflist if f.style == "normal" and f.weight == 400)
    found = {(font.name, font.fname) for font in upright if "Last Resort" not in font.name}
    return sorted(found, key=lambda one: (one[0] not in fonts.FAMILIES, "Sans" not in one[0], one))


def _families_for(text: str) -> list[str]:
    from matplotlib.ft2font import FT2Font

    missing, families = {letter for letter in text if letter.isalnum()}, list(fonts.FAMILIES)
    for family, file in _installed():
        if not missing:
            break
        font = FT2Font(file)
        if covered := {letter for letter in missing if font.get_char_index(ord(letter))}:
            missing -= covered
            families += [family] * (family not in families)
    if missing:
        letters = "".join(sorted(missing)[:8])
        raise Unreadable(f"no font here has “{letters}”; the owner can install fonts-noto-core")
    return families
