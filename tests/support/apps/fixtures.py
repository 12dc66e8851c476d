import asyncio
import contextlib

import pytest

from tests.standins.discord import Discord
from tests.support.apps.discord import DiscordApp
from tests.support.apps.matrix import MatrixApp
from tests.support.apps.seat import MEMBER, OWNER
from tests.support.apps.synapse import shared_synapse
from tests.support.apps.telegram import TelegramApp


@pytest.fixture(params=[("telegram",), ("discord",), ("matrix",)], ids="+".join, name="apps")
async def apps_fixture(request, telegram):
    async with contextlib.AsyncExitStack() as stack:
        found = {}
        for name in request.param:
            if name == "telegram":
                found[name] = TelegramApp(telegram)
            elif name == "discord":
                found[name] = DiscordApp(await stack.enter_async_context(Discord()))
            else:
                found[name] = MatrixApp(await asyncio.to_thread(shared_synapse))
                stack.push_async_callback(found[name].close)
        yield found


@pytest.fixture(name="app")
def app_fixture(apps):
    [only] = apps.values()
    return only


def settings_for(apps):
    """For a module with a `more_settings` of its own."""
    settings = {name: value for app in apps.values() for name, value in app.settings.items()}
    for name, user in (("owners", OWNER), ("allow", MEMBER)):
        accounts = dict.fromkeys([f"telegram:{user}", *(a.account(user) for a in apps.values())])
        settings[name] = ",".join(accounts)
    return settings


@pytest.fixture
def more_settings(apps):
    return settings_for(apps)


def on(*names):
    """Marks a test or a module as being for these apps, all at once."""
    return pytest.mark.parametrize("apps", [names], indirect=True, ids="+".join)
