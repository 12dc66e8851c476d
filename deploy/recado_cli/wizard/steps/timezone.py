"""The time zone."""

from recado_cli.wizard import prompts
from recado_cli.wizard.setup import Setup
from recado_cli.wizard.steps import SetupStep
from recado_core.text.places import find_town
from recado_core.text.zones import find_zone, nearest_zone


def _zone_of(given: str, near: str) -> str | None:
    if zone := find_zone(given):
        return zone
    return town.zone if (town := find_town(given, near)) else None


def _run(setup: Setup) -> None:
    question, own = "Your city or time zone", setup.settings.timezone
    while not (zone := _zone_of(given := prompts.ask(question, own), own)):
        prompts.bad(f"I do not know “{given}”. Try a name such as {nearest_zone(given)}.")
    setup.save({"RECADO_TIMEZONE": zone})
    prompts.good(zone)


STEP = SetupStep(
    20, "Time zone", _run, lambda setup: setup.get("RECADO_TIMEZONE"), "this machine's"
)
