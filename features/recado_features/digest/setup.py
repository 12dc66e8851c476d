"""The owner's morning digest."""

from recado_cli.wizard import prompts
from recado_cli.wizard.setup import Setup
from recado_cli.wizard.steps import SetupStep
from recado_features.digest.settings import OFF, NewsSettings

_NAME = "RECADO_OWNER_DIGEST"


def _run(setup: Setup) -> None:
    prompts.say("Each morning: your events, reminders, mail and weather, and then a little news.")
    prompts.say("It costs one model call a day. /digest changes what is in it, or turns it off.")

    def ask() -> str | None:
        given = prompts.ask(
            "At what time, or “no”", setup.settings.section(NewsSettings).owner_digest or "07:30"
        )
        with setup.trying({_NAME: "07:30" if given.lower() in ("y", "yes") else given}) as settings:
            return settings.section(NewsSettings).owner_digest

    setup.save({_NAME: (chosen := prompts.until_right(ask))})
    prompts.good("No digest" if chosen == OFF else f"Every day at {chosen}")


STEP = SetupStep(
    50,
    "Morning digest",
    _run,
    lambda setup: setup.settings.section(NewsSettings).owner_digest,
    at_first=lambda setup: bool(setup.settings.platforms and setup.settings.owners),
)
