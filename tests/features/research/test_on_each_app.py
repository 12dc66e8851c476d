import pytest

from tests.standins.model import call
from tests.support.apps.fixtures import app_fixture, apps_fixture, settings_for  # noqa: F401
from tests.support.apps.seat import MEMBER, OWNER
from tests.support.documents import text_of_pdf
from tests.support.researchers import Researchers
from tests.support.waiting import until


@pytest.fixture
def more_settings(more_settings, apps):
    return more_settings | settings_for(apps)


async def test_research_for_a_group(app, recado, model, site, searxng):
    researchers = Researchers(model, site, searxng)
    ada, bea = await app.group(OWNER, MEMBER)
    await ada.says("Our budget is 800 euros")
    await ada.mentions("hello", "You said")
    researchers.go_on.clear()
    model.will(call("research", question="Compare the three laptops"))

    await bea.mentions("compare these three laptops for our budget", "Researching")
    await until(lambda: len(researchers.waiting) == 3, "the specialists do not overlap")
    researchers.go_on.set()

    assert "unverified link" in (await bea.sees("Buy the Alpha")).text
    await recado.settles()
    [report] = await until(lambda: [message.file for message in bea.messages if message.file])
    assert "quokka hinge" in text_of_pdf(report[1])
    assert "800 euros" in researchers.coordinator[0].text()
