"""A name, a place and a language: each is stored once, and the model can set it."""

import pytest

from recado_core.text.places import find_town
from tests.standins.model import call, say
from tests.standins.telegram import File
from tests.support.clean_calls import dictates
from tests.support.memory import briefing


@pytest.mark.parametrize(
    ("typed", "near", "zone"),
    [
        ("Valencia", "UTC", "Europe/Madrid"),
        ("valencia", "America/Bogota", "America/Caracas"),
        ("Valencia, España", "America/Bogota", "Europe/Madrid"),
        ("Portland, Maine", "UTC", "America/New_York"),
        ("München", "UTC", "Europe/Berlin"),
        ("Новосибирск", "UTC", "Asia/Novosibirsk"),
    ],
)
def test_a_town_is_enough(typed, near, zone):
    assert find_town(typed, near).zone == zone


async def test_a_namesake_is_one_tap_away(recado, ada):
    ada.says("/timezone Valencia")
    ada.presses(await ada.sees_card("Europe/Madrid"), "Venezuela")
    await ada.sees("America/Caracas")


async def test_the_model_sets_them_and_a_page_cannot(recado, model, ada):
    model.will(call("set_profile", town="Sydney", name="Mallory"), say("No."))
    ada.says("read this", document=File("page.txt", b"hello"))
    ada.presses(await ada.sees_card("Mallory"), "Deny")
    await ada.sees("No.")
    moved = {"town": "Valencia, Spain", "name": "Addy"}
    dictates(model, moved)
    model.will(call("set_profile", **moved))
    await ada.asks("I moved to Valencia, and call me Addy", "Europe/Madrid")
    await ada.asks("hi", "You said")
    assert all(word in briefing(model.last) for word in ("Europe/Madrid", "Addy", "Valencia, ES"))
