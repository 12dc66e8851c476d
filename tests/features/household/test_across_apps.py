"""A household on two apps, in two languages, and in the console."""

import pytest

from tests.standins.model import call, say
from tests.support import family as people
from tests.support.apps.fixtures import apps_fixture, on, settings_for
from tests.support.apps.seat import MEMBER, OWNER
from tests.support.console import ADMIN_TOKEN, serving
from tests.support.installation import free_port

__all__ = ["apps_fixture"]


class TestOnTwoApps:
    @pytest.fixture
    def more_settings(self, apps):
        return settings_for(apps)

    @on("discord", "matrix")
    async def test_they_share_and_claim(self, apps, recado, model):
        ada, bea = await apps["discord"].private(OWNER), await apps["matrix"].private(MEMBER)
        await bea.asks("/language es", "spañol")
        await ada.asks(f"/household add {(await recado.person(bea)).name}", "I have sent")
        await bea.presses(await bea.sees_card("te invita"), "Unirme")
        await ada.sees("joined the household")
        model.will(call("remember", text="La clave del wifi es nutria42", shared=True), say("Ya."))
        await bea.asks("recuerda para todos la clave", "Para toda la casa")
        await ada.asks("what is the wifi password?", "You said")
        assert "nutria42" in model.last.text()
        model.will(call("ask_who", text="Fetch the parcel"), say("Asked."))
        await ada.asks("who fetches the parcel?", "Asked.")
        await bea.presses(await bea.sees_card("quién se encarga"), "Me encargo")
        await ada.sees("takes it: Fetch the parcel")


@pytest.mark.settings(**people.SETTINGS, console_port=free_port(), admin_token=ADMIN_TOKEN)
async def test_the_console_shows_only_the_owners_own_household(strangers):
    recado, tom = strangers.recado, strangers.tom
    await strangers.nora.in_group().asks("/household", "invites you")
    await strangers.uses(strangers.nora.in_group(), call("edit_list", name="todo", add=["paint"]))
    tom.presses(await tom.asks("/household add Mia", "No member"), "no account")
    await tom.sees("Mia is in the household")
    async with serving(recado.settings, recado.store, worker=False) as console:
        await console.sign_in()
        page = await console.read("/households")
        assert "Nora's household" in page and "Tom's household" in page and "Mia" not in page
        assert "paint" in await console.read("/lists")
