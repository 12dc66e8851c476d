"""Adding an owner on an app that is already connected."""

from recado_cli.wizard import prompts
from recado_cli.wizard.apps import all_apps
from recado_cli.wizard.claim import claim
from recado_cli.wizard.setup import Setup
from recado_cli.wizard.steps import SetupStep


def _run(setup: Setup) -> None:
    apps = [(app.title, app) for app in all_apps() if app.platform in setup.settings.platforms]
    if not apps:
        prompts.bad("Connect a chat app first.")
    else:
        claim(setup, prompts.choose("On which app?", apps) if apps[1:] else apps[0][1])


STEP = SetupStep(
    40,
    "Owners",
    _run,
    lambda setup: ", ".join(setup.settings.owners) or None,
    at_first=lambda setup: bool(setup.settings.platforms),
)
