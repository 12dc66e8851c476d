"""Matrix."""

import asyncio

from recado_cli.wizard import prompts
from recado_cli.wizard.apps import AppSetup
from recado_cli.wizard.setup import Setup
from recado_core.errors import SetupError
from recado_core.settings import Settings

_USER = "RECADO_MATRIX_USER"
_HOMESERVER = "RECADO_MATRIX_HOMESERVER"
_PASSWORD = "RECADO_MATRIX_PASSWORD"


def _connect(setup: Setup) -> None:
    from recado_bot.adapters.matrix import checking, cross_signing

    prompts.say("Register an account for the bot on a homeserver. It must not be your own account.")

    def attempt() -> None:
        user = prompts.ask("The bot's Matrix ID", setup.get(_USER))
        if not (user.startswith("@") and (server := user.partition(":")[2])):
            raise SetupError("A Matrix ID looks like @recado:example.org.")
        changes = {
            _USER: user,
            _HOMESERVER: prompts.ask("Homeserver", setup.get(_HOMESERVER) or f"https://{server}"),
            _PASSWORD: prompts.ask_secret("Password", setup.get(_PASSWORD)),
            "RECADO_MATRIX_ACCESS_TOKEN": None,
        }
        with setup.trying(changes) as settings:
            problems = asyncio.run(checking.check(settings, try_password=True))
        if fatal := [problem for problem in problems if problem.fatal]:
            raise SetupError(fatal[0].what)
        setup.save(changes)
        prompts.good(f"Your bot is {user}.")
        if cross_signing.FOREIGN in problems:
            _offer_a_new_identity(setup)

    prompts.until_right(attempt)


def _offer_a_new_identity(setup: Setup) -> None:
    from recado_bot.adapters.base import PlatformError
    from recado_bot.adapters.matrix import cross_signing

    prompts.say(cross_signing.FOREIGN.what)
    prompts.say(
        "An app makes such keys when you sign in with it. If they are replaced, the account's other "
        "devices become unverified, and people who know the bot are told that its identity changed."
    )
    if prompts.confirm("Replace them?", default=False):
        try:
            asyncio.run(cross_signing.replace(setup.settings))
        except PlatformError as error:
            prompts.bad(f"They were not replaced: {error}.")
        else:
            prompts.good("Replaced. Recado signs its device when it next starts.")


def _invitation(settings: Settings) -> str:
    bot = settings.matrix_user or "the bot"
    return f"Start a direct chat with {bot}, wait until it joins, and send it {{code}}"


APP = AppSetup(30, "matrix", "Matrix", _connect, _invitation)
