"""Voice and OCR, which are large."""

from recado_cli import installer
from recado_cli.wizard import prompts
from recado_cli.wizard.setup import Setup
from recado_cli.wizard.steps import SetupStep
from recado_core.errors import SetupError
from recado_core.extras import EXTRAS, Extra
from recado_core.process import program


def _run(_: Setup) -> None:
    for extra in EXTRAS.values():
        if extra.is_installed:
            prompts.good(f"{extra.title} is installed.")
        elif not _offer(extra):
            prompts.say(f"To add it later: {extra.command}")


def _offer(extra: Extra) -> bool:
    prompts.say(f"With {extra.title}, Recado {extra.gives}. It takes about {extra.mib} MiB.")
    if not prompts.confirm(f"Install {extra.title}?", default=False):
        return False
    prompts.say("Installing…")
    try:
        installer.add(extra)
    except SetupError as error:
        prompts.bad(str(error))
        return False
    prompts.good(f"{extra.title} is installed.")
    return True


def _current(_: Setup) -> str | None:
    return "installed" if all(extra.is_installed for extra in EXTRAS.values()) else None


STEP = SetupStep(
    900,
    "Voice and OCR",
    _run,
    _current,
    "not both installed",
    at_first=lambda _: not program.is_in_an_image(),
)
