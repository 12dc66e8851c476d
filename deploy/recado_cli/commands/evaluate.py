"""recado eval"""

import asyncio
from typing import Annotated

import typer

from recado_cli.commands import app
from recado_core.errors import SetupError
from recado_core.settings import load_settings
from recado_core.spending.ledger import dollars
from recado_core.text.markdown import visible


@app.command(name="eval")
def evaluate(
    names: Annotated[list[str] | None, typer.Argument(help="Only tasks with these words.")] = None,
    at_once: Annotated[int, typer.Option(min=1, max=60, help="Tasks run side by side.")] = 2,
    budget: Annotated[float, typer.Option(min=0, help="The budget for the run, in USD.")] = 5,
) -> None:
    """Put everyday tasks to the configured model, in a throwaway home. Exits 1 if any fails."""
    from recado_cli.evals import running

    if not (settings := load_settings()).model:
        raise SetupError("No model is set. Run `recado init`, or set RECADO_MODEL and its key.")
    todo = running.chosen(names or [])
    print(f"{len(todo)} tasks for {settings.model}, within a budget of {dollars(budget)}.\n")

    def show(one: running.TaskResult) -> None:
        figures = f"{one.calls:2} calls  {one.taps} taps  {dollars(one.usd)}"
        print(f"{'FAIL' if one.problem else 'pass'}  {one.task:42} {figures}", flush=True)
        if one.problem:
            print(visible(f"      {one.problem}"))

    done = asyncio.run(running.run(settings, todo, at_once=at_once, usd=budget, show=show))
    passed = sum(one.problem is None for one in done)
    print(
        f"\nPassed: {passed} of {len(done)}. Model calls: {sum(one.calls for one in done)}. "
        f"Taps: {sum(one.taps for one in done)}. Cost: {dollars(sum(one.usd for one in done))}."
    )
    raise typer.Exit(passed < len(done))
