"""SQL on CSV, Excel and SQLite files, and a calculator."""

import asyncio
from typing import Annotated, Literal

from pydantic import Field

from recado_core.transcript import Mark
from recado_tools.context import ToolContext
from recado_tools.documents import calculator, querying
from recado_tools.tool import Availability, Colour, Effect, tool


@tool(
    Colour.GREEN,
    safe_to_repeat=True,
    effect=Effect.READS,
    marks=[Mark.PRIVATE],
    family="data",
    offer=Availability(for_research=True),
)
async def query_sql(
    ctx: ToolContext,
    paths: Annotated[list[str], Field(min_length=1, max_length=8)],
    sql: Annotated[str, Field(max_length=20_000)] = "",
    decimal: Literal[".", ","] | None = None,
) -> str:
    """Run one read-only SQLite query over CSV, Excel or SQLite files. With no `sql`, it shows the
    tables. `decimal` settles numbers such as 1.234."""
    return (await querying.query(ctx, paths, sql, decimal))["text"]


@tool(
    Colour.GREEN,
    effect=Effect.READS,
    safe_to_repeat=True,
    family="data",
    offer=Availability(everyday=True),
)
async def calculate(ctx: ToolContext, expression: Annotated[str, Field(max_length=2000)]) -> str:
    """Work out an arithmetic expression, such as round(1200 * 1.035**5, 2)."""
    return await asyncio.to_thread(calculator.evaluate, expression)
