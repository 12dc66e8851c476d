"""Charts, from numbers or from a query."""

import base64
from typing import Annotated, Literal

from pydantic import Field, FiniteFloat

from recado_core.errors import Unreadable
from recado_core.transcript import Mark, Provenance
from recado_features.charts import FOLDER, drawing
from recado_features.documents import made, names
from recado_memory.trimming import clip
from recado_tools.context import ToolContext
from recado_tools.documents import querying
from recado_tools.parsing.pool import parse
from recado_tools.tool import Colour, ToolError, tool

# Past these, it could not be read on a phone.
_MOST_SERIES = 8
_MOST_VALUES = {"bar": 60, "line": 5000, "pie": 10}


@tool(Colour.GREEN, safe_to_repeat=True, family="charts")
async def make_chart(
    ctx: ToolContext,
    kind: Literal["bar", "line", "pie"],
    title: Annotated[str, Field(max_length=200)],
    labels: list[str | int] = [],  # noqa: B006 - pydantic copies it
    series: dict[str, list[FiniteFloat | None]] = {},  # noqa: B006
    paths: Annotated[list[str], Field(max_length=8)] = [],  # noqa: B006
    sql: str = "",
    send: bool = True,
) -> str:
    """Send a chart as a photo. Give `labels`, and `series` as each name's numbers; or `paths` and
    `sql` as for query_sql, whose first column is the labels. For a document's chart, set `send` to false."""
    shown, found = list(map(str, labels)), ""
    if sql:
        shown, series, found = await _queried(ctx, paths, sql)
    _check(kind, shown, series)
    options = {"kind": kind, "title": title, "labels": shown, "series": series}
    place = {"language": ctx.origin.language, "cache": str(ctx.settings.cache_dir / "fonts")}
    try:
        drawn = await parse(ctx.resources, drawing.draw, b"", seconds=90, **options, **place)
    except Unreadable as error:
        raise ToolError(f"the chart could not be drawn: {error}.") from None
    name, content = names.readable(title, ".png"), base64.b64decode(drawn)
    if not send:
        return f"It was saved as {await made.keep(ctx, FOLDER, name, content)}.{found}"
    return await made.hand_over(ctx, FOLDER, name, content) + found


async def _queried(
    ctx: ToolContext, paths: list[str], sql: str
) -> tuple[list[str], drawing.Series, str]:
    if "query_sql" not in ctx.tools or not paths:
        raise ToolError("`sql` needs `paths`, and works only where query_sql does.")
    ctx.learned |= Provenance(marks=frozenset([Mark.PRIVATE]))
    answer = await querying.query(ctx, paths, sql, most_rows=max(_MOST_VALUES.values()))
    if answer["more"]:
        raise ToolError(f"the query has more than {len(answer['rows'])} rows. Group them.")
    series: drawing.Series = {}
    for place, name in enumerate(answer["names"][1:], 1):
        cells = [row[place] for row in answer["rows"]]
        series[name] = [cell for cell in cells if not isinstance(cell, str)]
        if len(series[name]) < len(cells):
            raise ToolError(f"the column {name} holds text. After the labels, select only numbers.")
    labels = (row[0] for row in answer["rows"])
    shown = [f"{one:.15g}" if isinstance(one, int | float) else one or "–" for one in labels]
    table = answer["text"].removesuffix(answer["notes"])
    return shown, series, f" It shows:\n{clip(table, 3000)}{answer['notes']}"


def _check(kind: str, labels: list[str], series: drawing.Series) -> None:
    values = [value for numbers in series.values() for value in numbers]
    if not labels or all(value is None for value in values):
        raise ToolError("there is nothing to draw: it needs labels, and a series of numbers.")
    for name, numbers in series.items():
        if len(numbers) != len(labels):
            raise ToolError(f"{name} has {len(numbers)} numbers for {len(labels)} labels.")
    if len(series) > _MOST_SERIES or len(values) > _MOST_VALUES[kind]:
        most = f"{_MOST_VALUES[kind]} values in {_MOST_SERIES} series"
        raise ToolError(f"a {kind} chart can show {most} at most. Group the rest, or leave it out.")
    if kind == "pie" and (len(series) > 1 or min(v or 0 for v in values) < 0 or not any(values)):
        raise ToolError("a pie shows one series, with no negative number. Use bars.")
