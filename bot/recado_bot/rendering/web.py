"""Styled text for a web page, which has room for tables, and makes no links by itself."""

import re
from collections.abc import Iterator

from recado_bot.rendering.markup import as_html
from recado_bot.rendering.styled import Styled, StyledSpan

_BETWEEN_CELLS = " | "  # as `render` writes a row, under a bold one that heads the table
_URL = re.compile(r"https?://(?:[^\s<>\"()]|\([^\s<>\"()]*\))+(?<![.,;:!?'”’»…])")


def as_web(body: Styled) -> str:
    body, pieces, at = _with_links(body), [], 0
    for rows in _tables(body):
        start, end = rows[0][0], rows[-1][1]
        if start >= at:
            cells = "".join(f"<tr>{_cells(body.cut(*row))}</tr>" for row in rows)
            pieces += [as_html(body.cut(at, start)), f"<table>{cells}</table>"]
            at = end + 1
    return "".join(pieces) + as_html(body.cut(at, len(body.text)))


def _with_links(body: Styled) -> Styled:
    def is_free(link: StyledSpan) -> bool:
        touching = (s for s in body.spans if s.start < link.end and link.start < s.end)
        return all(
            s.style not in ("link", "code", "block") and s.start <= link.start and link.end <= s.end
            for s in touching
        )

    links = (StyledSpan("link", *found.span(), found[0]) for found in _URL.finditer(body.text))
    return Styled(body.text, (*body.spans, *filter(is_free, links)))


def _tables(body: Styled) -> Iterator[list[tuple[int, int]]]:
    """Find where each row of each table begins and ends."""
    bold = {(span.start, span.end) for span in body.spans if span.style == "bold"}
    rows, gaps = list[tuple[int, int]](), 0
    for line in re.finditer(r"^.*$", f"{body.text}\n", re.MULTILINE):
        if rows and line[0].count(_BETWEEN_CELLS) == gaps:
            rows.append(line.span())
            continue
        if len(rows) > 1:
            yield rows
        gaps = line[0].count(_BETWEEN_CELLS)
        rows = [line.span()] if gaps and line.span() in bold else []


def _cells(row: Styled) -> str:
    cells, at = [], 0
    for text in row.text.split(_BETWEEN_CELLS):
        cells.append(f"<td>{as_html(row.cut(at, at + len(text)))}</td>")
        at += len(text) + len(_BETWEEN_CELLS)
    return "".join(cells)
