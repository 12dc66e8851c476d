"""An owner changes the model from the phone."""

import pytest

from recado_core.oversight import health
from tests.standins.model import fail, say


async def model_that_answers(model, phone):
    await phone.asks("hi", "You said")
    return model.last.body["model"]


async def test_it_is_everyones_model_even_after_a_restart(recado, model, ada, bea):
    await ada.asks("/model openai/Newer-1", "now openai/Newer-1 (was openai/standin)")
    await recado.restart()
    assert await model_that_answers(model, bea) == "Newer-1"
    await bea.asks("/model", "standard: openai/Newer-1")


@pytest.mark.parametrize(
    ("reply", "reason"),
    [
        (say("I would rather not."), "did not use the tool"),
        (fail(404), "found no model openai/other"),
        (fail(401), "no key that works"),
        (fail(402), "out of credit"),
    ],
)
async def test_one_that_fails_its_trial_is_not_taken(recado, model, ada, reply, reason):
    model.will(reply)
    assert reason in (await ada.asks("/model openai/other", "still openai/standin")).text
    assert await model_that_answers(model, ada) == "standin"


async def test_the_key_of_one_provider_does_not_go_to_another(recado, model, ada, monkeypatch):
    monkeypatch.setenv("GROQ_API_BASE", f"{model.url}/v1")  # which would take the main key
    monkeypatch.setenv("GROQ_API_KEY", "another-key")
    await ada.asks("/model groq/other", "no key that works")


async def test_an_unknown_provider_is_named(recado, ada):
    await ada.asks("/model nowhere/other", "found no model nowhere/other")


async def test_a_member_cannot_change_it(recado, model, bea):
    await bea.asks("/model openai/other", "owner")
    assert await model_that_answers(model, bea) == "standin"


async def test_undo_brings_the_last_one_back(recado, model, ada):
    ada.presses(await ada.asks("/model openai/other", "is now"), "Undo")
    ada.presses(await ada.sees_card("Change the model back to openai/standin"), "Undo")
    await ada.sees("Undone")
    assert await model_that_answers(model, ada) == "standin"


async def test_default_goes_back_to_the_settings(recado, model, ada):
    await ada.asks("/model openai/other", "is now")
    await ada.asks("/model default", "now openai/standin")
    assert await model_that_answers(model, ada) == "standin"


async def test_a_later_change_of_the_settings_wins(recado, model, ada):
    await ada.asks("/model openai/other", "is now")
    await recado.restart(model="openai/third")
    assert await model_that_answers(model, ada) == "third"


@pytest.mark.settings(model_code="openai/coder")
async def test_a_tier_with_its_own_model_keeps_it(recado, model, ada):
    assert "code." in (await ada.asks("/model openai/other", "is now")).text
    await ada.asks("/model code", "pinned")
    assert await model_that_answers(model, ada) == "coder"


async def test_leaving_a_failing_model_clears_the_alarm(recado, model, ada):
    model.will(fail(404))
    await ada.asks("hi", "does not know the model")
    assert "model" in (await health.check(recado.store, recado.settings)).problems
    await ada.asks("/model openai/other", "is now")
    assert "model" not in (await health.check(recado.store, recado.settings)).parts
