"""A home that has not added voice or OCR."""

import pytest

from recado_core.extras import Extra
from tests.standins.model import fail, say
from tests.standins.telegram import File
from tests.support.documents import picture, voice_note
from tests.support.waiting import needs


@pytest.fixture(autouse=True)
def _no_extras(monkeypatch):
    monkeypatch.setattr(Extra, "is_installed", False)


@needs("espeak-ng")
async def test_only_an_owner_gets_the_command_for_a_voice_note(recado, ada, bea):
    note = File("", voice_note("Hello"))
    assert "recado install voice" in (await ada.asks("", "not installed", voice=note)).text
    assert (await bea.asks("", "not installed", voice=note)).text.endswith("An owner can add it.")


async def test_asking_for_spoken_answers_gets_the_command(recado, ada):
    assert "recado install voice" in (await ada.asks("/voice on", "not installed")).text


async def test_a_photo_for_a_blind_model_gets_the_command(recado, model, ada):
    refusal = fail(400, "this model is missing data required for image input")
    model.script = lambda request: refusal if request.images else say("Fine.")
    answer = await ada.asks("what is it?", "can't see", photo=File("p.jpg", picture()))
    assert "recado install ocr" in answer.text
