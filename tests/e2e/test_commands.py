"""Commands, access and limits. None of these costs a model call."""

import asyncio

import pytest

from recado_core.text.catalogue import languages
from tests.standins.model import call, say
from tests.standins.telegram import USERNAME
from tests.support.waiting import until

pytestmark = pytest.mark.usefixtures("recado")


async def test_help_and_the_menu_list_the_commands(model, telegram, ada):
    await ada.asks("/start", "I am Recado")
    listing = (await ada.asks(f"/HELP@{USERNAME} all", "/new")).text
    await until(lambda: len(telegram.commands) == len(languages()))
    menu = [entry["command"] for entry in telegram.commands["es"]]
    for name in "start help new stop status approve deny timezone language".split():  # noqa: SIM905
        assert name in menu
        assert f"/{name}" in listing
    assert not model.requests


async def test_an_unknown_command_gets_a_suggestion_but_a_path_is_a_message(ada):
    assert await ada.asks("/stauts", "Did you mean /status?")
    assert await ada.asks("/etc/hosts is what?", "You said")


async def test_language_follows_the_app_until_it_is_chosen(model, ada):
    spanish = {"from": {"id": ada.user, "is_bot": False, "first_name": "A", "language_code": "es"}}
    await ada.asks("/stop", "No hay nada", **spanish)
    await ada.asks("/language Español", "Te hablaré en español")
    await ada.asks("/status", "No hay nada en marcha")
    await ada.asks("hola", "You said")
    assert "Spanish" in model.last.text("user")
    await ada.asks("/language klingon", "«klingon»")
    await ada.asks("/language auto", "Seguiré")
    await ada.asks("/status", "Nothing is running")


async def test_timezone_shows_sets_and_suggests(ada):
    assert await ada.asks("/timezone", "Your time zone is UTC")
    assert await ada.asks("/timezone New Yrok", "/timezone America/New_York")
    assert await ada.asks("/timezone new york", "now America/New_York")


async def test_status_and_stop_work_during_a_turn(model, ada):
    model.will(call("list_files"), say("never", wait=asyncio.Event()))
    ada.says("a long job")
    await until(lambda: len(model.requests) == 2)
    await ada.asks("/status", "Working on: a long job")
    ada.says("and another")
    await ada.asks("/stop", "Stopped.")
    await ada.asks("hello", "You said: hello")
    assert len(model.requests) == 3


async def test_a_stranger_gets_one_message_and_costs_nothing(recado, model, telegram, eve):
    for text in ("hi", "/start", "/approve", "hello?"):
        eve.says(text)
    await eve.sees(eve.account)
    await until(lambda: not telegram.pending)
    await recado.settles()
    assert len(eve.texts) == 1
    assert not model.requests


async def test_people_do_not_share_history(model, ada, bea):
    await ada.asks("my secret is quokka", "quokka")
    await bea.asks("hello", "You said")
    assert "quokka" not in model.last.text()


@pytest.mark.settings(max_message_chars=50, max_messages_per_minute=3)
async def test_size_and_rate_limits_are_refused_clearly(model, ada):
    await ada.asks("x" * 51, "51 characters, and my limit is 50")
    await ada.asks("one", "You said")
    await ada.asks("two", "You said")
    await ada.asks("three", "did not take “three”")
    await ada.asks("/status", "Nothing is running")
    assert len(model.requests) == 2


@pytest.mark.settings(max_backlog=2)
async def test_a_full_backlog_is_refused_and_the_rest_is_kept(model, ada):
    thinking = asyncio.Event()
    model.will(call("list_files"), say("First.", wait=thinking))
    ada.says("first")
    await until(lambda: len(model.requests) == 2)
    ada.says("second")
    ada.says("third")
    await ada.asks("fourth", "did not take “fourth”")
    thinking.set()
    assert await ada.sees("second\n\nthird")
