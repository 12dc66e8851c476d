"""recado usage"""

import asyncio
import json
from datetime import date
from operator import attrgetter
from typing import Annotated

import typer

from recado_cli.commands import app, prepare
from recado_cli.stores import running_stores
from recado_core.errors import SetupError
from recado_core.identity.audiences import name_of
from recado_core.identity.ids import AudienceId
from recado_core.settings import Settings
from recado_core.spending import ledger
from recado_core.spending.ledger import Period
from recado_core.text.markdown import visible


@app.command()
def usage(
    period: Annotated[
        str | None, typer.Argument(help="A month as 2026-12, or a day. The default is this month.")
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print one line of JSON.")] = False,
) -> None:
    """Show spending by person, model and purpose."""
    settings = prepare("usage", quiet=True)
    given = period or Period.MONTH.name_of(ledger.today(settings))
    kind = Period.DAY if given.count("-") == 2 else Period.MONTH
    try:
        day = date.fromisoformat(given if kind is Period.DAY else f"{given}-01")
    except ValueError:
        raise SetupError(
            f"“{given}” is not a month or a day. Write 2026-12 or 2026-12-25."
        ) from None
    views = asyncio.run(_views(settings, kind, day))
    total = sum(views["model"].values())
    if as_json:
        return print(json.dumps({"period": given, "usd": total, **views}))
    print(f"{given}: {ledger.dollars(total)}")
    if not views["model"]:
        return print("No model was called.")
    for view, totals in views.items():
        print(f"\nBy {view}")
        for name, usd in totals.items():
            print(f"{ledger.dollars(usd):>12}  {visible(name)}")


async def _views(settings: Settings, period: Period, day: date) -> dict[str, dict[str, float]]:
    async with running_stores(settings) as store:
        rows = await ledger.details(store, period, day)
        by_audience = ledger.summed(rows, attrgetter("audience")).items()
        named = {f"{await name_of(store, AudienceId(a))} ({a})": usd for a, usd in by_audience}
    return {
        "person": named,
        **{v: ledger.summed(rows, attrgetter(v)) for v in ("model", "purpose")},
    }
