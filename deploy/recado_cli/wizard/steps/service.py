"""Running as a service. It is the last step, since it starts Recado."""

from recado_cli import service
from recado_cli.wizard import prompts
from recado_cli.wizard.setup import Setup
from recado_cli.wizard.steps import SetupStep
from recado_core.errors import SetupError
from recado_core.process import program


def _run(setup: Setup) -> None:
    if prompts.confirm("Run Recado in the background, and start it with this machine?"):
        try:
            return prompts.say(service.install(setup.settings))
        except SetupError as error:
            prompts.bad(str(error))
    prompts.say(f"To do that later: {program.command('service', 'install')}")


STEP = SetupStep(
    1000,
    "Service",
    _run,
    lambda _: "installed" if service.is_installed() else None,
    "not installed",
    at_first=lambda _: service.manager().is_running(),
)
