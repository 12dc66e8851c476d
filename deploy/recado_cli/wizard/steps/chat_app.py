"""Connecting a chat app."""

from recado_cli.wizard import prompts
from recado_cli.wizard.apps import AppSetup, all_apps
from recado_cli.wizard.claim import claim
from recado_cli.wizard.setup import Setup
from recado_cli.wizard.steps import SetupStep


def _run(setup: Setup) -> None:
    options: list[tuple[str, AppSetup | None]] = [(app.title, app) for app in all_apps()]
    if app := prompts.choose("Where will you write to it?", [*options, ("Not now", None)]):
        app.connect(setup)
        if not any(owner.startswith(f"{app.platform}:") for owner in setup.settings.owners):
            claim(setup, app)


STEP = SetupStep(30, "Chat app", _run, lambda setup: ", ".join(setup.settings.platforms) or None)
