"""The set-up's Discord and Matrix steps, in a real pseudo-terminal."""

import pytest

from recado_core.settings.envfile import read_env_file
from tests.bot.test_matrix import signed_devices
from tests.standins.discord import BOT, TOKEN
from tests.support.apps.fixtures import app_fixture, apps_fixture, on  # noqa: F401
from tests.support.apps.seat import OWNER
from tests.support.apps.synapse import PASSWORD
from tests.support.terminal import Terminal


@pytest.fixture
def more_settings():
    return dict.fromkeys(("telegram_token", "owners", "allow"))


async def begin(installation, choice):
    home = installation.values["home"]
    home.mkdir()
    (home / "setup-unfinished").touch()
    terminal = Terminal(installation, {"TERM": "dumb"}, "run")
    await terminal.answers(("Where", choice))
    return terminal


async def is_made_owner(installation, terminal, seat, code):
    await seat.says(code)
    await terminal.sees("is an owner")
    await terminal.answers(("At what time", "no"))
    await seat.sees("I am Recado")
    await seat.asks("hello", "You said: hello")
    assert read_env_file(installation.values["home"] / ".env")["RECADO_OWNERS"] == seat.account
    assert len(seat.texts) == 2


@on("discord")
@pytest.mark.slow
async def test_discord(app, installation):
    installation.values["discord_api_url"] = app.settings["discord_api_url"]
    terminal = await begin(installation, "2")
    await terminal.answers(("Bot token", "wrong"))
    await terminal.sees("refused the token")
    await terminal.answers(("Bot token", TOKEN))
    await terminal.sees(rf"oauth2/authorize\?client_id={BOT}&scope=bot\+applications.commands")
    code = (await terminal.sees(r"Send (\w{8}) to Recado"))[1]
    await is_made_owner(installation, terminal, await app.private(OWNER), code)


@on("matrix")
@pytest.mark.slow
async def test_matrix(app, installation):
    key = "A" * 43  # as if someone had signed in to the account with an app
    theirs = {"user_id": app.bot, "usage": ["master"], "keys": {f"ed25519:{key}": key}}
    app.server.call(app.bot_login, "POST", "/keys/device_signing/upload", {"master_key": theirs})
    terminal = await begin(installation, "3")
    await terminal.answers(("Matrix ID", "recado"))
    await terminal.sees("looks like")
    for password, outcome in (("wrong", "Cannot sign in"), (PASSWORD, "Your bot is")):
        await terminal.answers(
            ("Matrix ID", app.bot), ("Homeserver", app.server.url), ("Password", password)
        )
        await terminal.sees(outcome)
    await terminal.answers(("Replace them", "y"))
    await terminal.sees("Replaced")
    code = (await terminal.sees(r"send it (\w{8})"))[1]
    await is_made_owner(installation, terminal, await app.private(OWNER), code)
    assert len(signed_devices(app, app.bot_login)) == 1
    assert PASSWORD not in terminal.screen.getvalue()
