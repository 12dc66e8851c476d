"""Which language Recado's own messages are in."""

import pytest

from recado_core.text.catalogue import label
from tests.standins.model import call
from tests.standins.telegram import USERNAME

pytestmark = pytest.mark.usefixtures("recado")


async def test_messages_follow_what_is_written_until_a_language_is_chosen(ada):
    await ada.asks("Wie wird das Wetter morgen?", "You said")
    await ada.asks("ok thanks", "You said")
    await ada.asks("/stop", label("nothing_to_stop", "de"))
    await ada.asks("/language русский", label("language_set", "ru"))
    await ada.asks("Quel temps fera-t-il demain ?", "You said")
    await ada.asks("/stop", label("nothing_to_stop", "ru"))
    await ada.asks("/language авто", label("language_auto", "ru"))
    await ada.asks("/stop", label("nothing_to_stop", "fr"))


async def test_in_a_group_each_person_has_their_own(ada, bea):
    ada, bea = ada.in_group(), bea.in_group()
    await ada.asks("/enable", "I am now on")
    await bea.asks(f"@{USERNAME} какая завтра погода?", "You said")
    await bea.asks("/stop", label("nothing_to_stop", "ru"))
    await ada.asks("/stop", label("nothing_to_stop", "en"))


async def test_a_receipt_is_in_the_persons_language(model, ada):
    model.will(call("remember", text="Аллергия на арахис"))
    await ada.asks("Запомни, что у меня аллергия на арахис", "Запомнил: Аллергия")
