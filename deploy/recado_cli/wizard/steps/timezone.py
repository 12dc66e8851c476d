"""The time zone."""

from recado_cli.wizard import prompts
from recado_cli.wizard.setup import Setup
from recado_cli.wizard.steps import Step
from recado_core.text.zones import find_zone, nearest_zone


def _run(setup: Setup) -> None:
    question = "Your city or time zone"
    while not (zone := find_zone(given := prompts.ask(question, setup.settings.timezone))):
        prompts.bad(f"I do not know “{given}”. Try a name such as {nearest_zone(given)}.")
    setup.save({"RECADO_TIMEZONE": zone})
    prompts.good(zone)


STEP = Step(20, "Time zone", _run, lambda setup: setup.get("RECADO_TIMEZONE"), "this machine's")
