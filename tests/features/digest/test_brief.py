"""The morning brief, from real servers."""

import json

import pytest

from recado_core.schedules import stored
from recado_features.digest import data
from tests.standins.model import call
from tests.standins.news import rss
from tests.standins.weather import OpenMeteo
from tests.support.clock import at
from tests.support.installation import free_port
from tests.support.mail_servers import SENT, letter
from tests.support.news import summarise
from tests.support.phone import GROUP
from tests.support.waiting import until

pytestmark = pytest.mark.settings(allow=f"telegram:1002,telegram:{GROUP}")
MORNING = at("2026-10-24 07:30", "Europe/Madrid")


@pytest.fixture
async def weather():
    async with OpenMeteo() as server:
        yield server


@pytest.fixture
def more_settings(connected, weather, site):
    return connected | {"weather_url": weather.url, "fetch_allow": site.endpoint}


@pytest.fixture(autouse=True)
async def _a_day(clock, recado, model, mailbox, calendar, site, ada):
    clock.now = MORNING - 600
    calendar.has("a", "Dentist", "20261024T0900", "20261024T1000", "LOCATION:Calle Sol 4")
    calendar.has("b", "Swim http://evil.test/x", "20261024T0930", "20261024T1100")
    calendar.has("c", "Leo's birthday", "20261024", "20261025")
    calendar.has("d", "Tomorrow", "20261025T0000", "20261025T0100")
    own = {"at": clock.now - 3600, "To": mailbox.address}
    mailbox.gets(
        letter("Trip", "Is Leo coming?", **own),
        letter("Sale", "Half price.", "shop@shop.test", List_Unsubscribe="<x>", **own),
        letter("Lunch", "Friday?", "bo@club.test", Message_ID="<lunch@test>", **own),
    )
    mailbox.gets(letter("Re: Lunch", In_Reply_To="<lunch@test>", at=clock.now), folder=SENT)
    story = ("Ferries are back", site.page("/ferry", "They sail.", "text/plain"), clock.now)
    await ada.asks(f"/digest feeds add {site.page('/feed', rss('Local', story))}", "is on")
    await ada.asks("/digest topics none", "is on")
    model.asides.append(summarise)


async def test_the_day_comes_first_for_one_model_call(clock, recado, model, weather, ada):
    await ada.asks("/digest weather Valencia", "Weather (Valencia, ES)")
    await clock.reaches(MORNING, recado)
    assert (await ada.sees("Your digest")).text.split("\n\n") == [
        "📰 Your digest, Sat 2026-10-24",
        "📅 Calendar\nAll day: Leo's birthday\n09:00–10:00 Dentist · Calle Sol 4 ⚠️ clash\n"
        "09:30–11:00 Swim … ⚠️ clash",
        "✉️ Mail to answer\nNuria Vidal: Trip",
        "🌤 Valencia: showers, 11 to 19 °C · ☔ 70% from 15:00",
        "📰 News",
        "1. Ferries are back · 127.0.0.1\nIn short: They sail.",
    ]
    [asked] = model.requests + model.aside_requests
    assert "Dentist" not in asked.text() and weather.asked[0]["latitude"].startswith("39.")
    assert "Dentist" not in (await recado.workspace(ada) / "digests/news-2026-10-24.md").read_text()

    today = await ada.asks("/today", "Your day")
    await recado.settles()
    assert "Dentist" in today.text and len(model.requests + model.aside_requests) == 1
    ada.presses(today, "Sections")
    switches = await ada.sees_card("Tap a section")
    ada.presses(switches, "Mail")
    await until(lambda: "⬜ Mail to answer" in switches.buttons)
    assert "Trip" not in (await ada.asks("/today", "Your day")).text
    await ada.asks("/digest sections horoscope", "not a section")
    await ada.asks("/digest sections calendar and weather", "Sections: Calendar, Weather")
    assert "News" not in (await ada.asks("/digest now", "Your day")).text


async def test_a_failed_source_is_one_line_and_a_group_has_nothing_of_theirs(recado, weather, ada):
    await ada.asks("/digest weather Valencia", "Valencia")
    group = ada.in_group()
    assert "Calendar" not in (await group.asks("/digest weather Porto", "Porto, PT")).text
    await group.asks("/digest add mail", "not a section")
    shown = (await group.asks("/today", "Your day")).text
    assert shown.split("\n\n")[1:] == ["🌤 Porto: showers, 11 to 19 °C · ☔ 70% from 15:00"]

    weather.down = True
    await recado.restart(mail_imap_url=f"imap://127.0.0.1:{free_port()}")
    _, events, mail, sky, _ = (await ada.asks("/today", "Your day")).text.split("\n\n")
    assert "Dentist" in events and sky == "⚠️ Weather · Open-Meteo gave no forecast"
    assert mail.startswith("⚠️ Mail") and "\n" not in mail
    await ada.sees("Ferries are back")  # today's news had not yet come


async def test_a_digest_from_before_stays_as_it_is_with_one_offer(clock, recado, use, ada):
    [digest], batch = await stored.everything(recado.store), recado.store.batch()
    old = digest.model_dump(mode="json") | {"topics": ["AI"], "feeds": [], "details": {}}
    batch.add("HSET", "schedules", digest.id, json.dumps(old))
    batch.add("DEL", f"undo:{digest.origin.audience}")  # which has it in today's form
    await batch.commit()
    await data.name_the_contents(recado.services, batch := recado.store.batch())
    await batch.commit()
    await clock.reaches(MORNING, recado)
    await use(ada, call("set_digest", time="8:00"))
    await clock.passes(1800, recado)
    assert sum("Your digest" in text for text in ada.texts) == 2 and "Dentist" not in str(ada.texts)
    [offer] = [message for message in ada.messages if "can now begin" in message.text]
    ada.presses(offer, "Add them")
    assert "Dentist" in (await ada.asks("/digest now", "Your digest")).text
