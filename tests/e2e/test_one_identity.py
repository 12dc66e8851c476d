"""Several apps at once."""

import re

from recado_core.oversight import health
from tests.standins.telegram import TOKEN
from tests.support.apps.fixtures import app_fixture, apps_fixture, more_settings, on  # noqa: F401
from tests.support.apps.seat import MEMBER, OWNER, STRANGER
from tests.support.installation import free_port
from tests.support.waiting import until

pytestmark = on("telegram", "discord", "matrix")


async def test_a_conversation_continues_on_linked_accounts_and_not_a_namesakes(apps, recado, model):
    telegram, matrix = await apps["telegram"].private(OWNER), await apps["matrix"].private(OWNER)
    namesake, discord = (
        await apps["discord"].private(OWNER),
        await apps["discord"].private(STRANGER),
    )
    await telegram.asks("plan a trip to Porto", "Porto")
    for other in (matrix, discord):
        code = re.search(r"/link \S{9}", (await telegram.asks("/link", "Within")).text)[0]
        await other.says(code)
        await other.presses(await other.sees_card("you?"), "Link")
        await telegram.presses(await telegram.sees_card(other.account), "Link")
        await other.sees("Linked")
        await other.asks("continue", "You said: continue")
        assert "Porto" in model.last.text()
    await namesake.asks("continue", "You said: continue")
    assert "Porto" not in model.last.text()
    assert not any("continue" in text for text in telegram.texts)


async def test_one_app_that_is_down_or_misconfigured_stops_no_other(apps, recado):
    async def faults(*expected):
        problems = (await health.check(recado.store, recado.settings)).problems
        return all(words in problems.get(part, "") for part, words in expected)

    bea = await apps["discord"].private(MEMBER)
    await bea.asks("first", "You said")
    await recado.restart(telegram_token="not a token", matrix_password=None)
    await until(lambda: faults(("telegram", "cannot poll"), ("matrix", "RECADO_MATRIX_PASSWORD")))
    await bea.asks("hello", "You said: hello")

    nowhere = f"http://127.0.0.1:{free_port()}"
    await recado.restart(
        discord_token="wrong", matrix_homeserver=nowhere, matrix_password="x", telegram_token=TOKEN
    )
    await until(lambda: faults(("discord", "refused the token"), ("matrix", "Cannot connect")))
    await (await apps["telegram"].private(MEMBER)).asks("hello", "You said: hello")
