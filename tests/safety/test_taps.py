"""The safe defaults do not bring taps back."""

import pytest

from tests.standins.model import call, say
from tests.standins.news import rss
from tests.support.clean_calls import dictates
from tests.support.clock import at
from tests.support.connections import calendar_settings, mail_settings
from tests.support.mail_servers import letter
from tests.support.researchers import Researchers
from tests.support.web import links_in, web_settings

DENTIST = {"title": "Dentist", "start": "2026-10-27T15:00", "end": "2026-10-27T16:00"}
MAIL = {"to": ["nuria@school.test"], "subject": "Trip", "body": "Leo is coming."}
JOBS = {
    "add milk to shopping": [call("edit_list", name="shopping", add=["milk"])],
    "remind me at 6 to call Mum": [call("set_reminder", text="Call Mum", at="18:00")],
    "remember that Leo is size 34": [call("remember", text="Leo is size 34")],
    "put the dentist on Tuesday at 3": [call("create_event", **DENTIST)],
    "what is on next week?": [call("list_events", start="2026-10-26", end="2026-11-01")],
    "any new mail?": [call("search_mail")],
    "when is the pool open?": [
        call("web_search", query="municipal pool opening hours"),
        lambda seen: call("web_fetch", urls=links_in(seen.results[-1])[:1]),
    ],
    "tell Bea dinner is at 7": [call("tell", person="User1002", text="Dinner is at 7")],
    "move the Mum one to 7": [call("change_schedule", id="Mum", at="19:00")],
    "write to Nuria that Leo is coming": [call("send_mail", **MAIL)],
}


@pytest.fixture
def more_settings(site, searxng, calendar, mailbox, smtp):
    return web_settings(site, searxng) | calendar_settings(calendar) | mail_settings(mailbox, smtp)


async def test_after_a_brief_only_the_mail_takes_one(
    clock, recado, model, site, searxng, mailbox, ada, bea
):
    researchers = Researchers(model, site, searxng)
    mailbox.gets(letter("Trip", "Is Leo coming?", at=clock.now, To=mailbox.address))
    story = ("Ferries are back", researchers.review, clock.now + 3600)
    await bea.asks("/start", "Recado")
    await ada.asks(f"/digest feeds add {site.page('/feed', rss('Local', story))}", "is on")
    await ada.asks("/digest topics none", "is on")
    await clock.reaches(at("2026-10-23 07:30"), recado)
    await ada.sees("Ferries are back")
    dictates(model, {"text": "Leo is size 34"})

    tapped = []
    for said, replies in JOBS.items():
        if said.startswith("tell"):
            dictates(model, {"person": "User1002", "text": "Dinner is at 7"})
        model.will(*replies, say(f"Over: {said}"))
        await ada.asks(said)
        await recado.settles()
        if any("Approve" in label for label in ada.messages[-1].buttons):
            tapped.append(said)
            ada.presses(ada.messages[-1], "Approve")
        assert "✗" not in (await ada.sees(f"Over: {said}")).text
    await ada.asks("/research which laptop?", "Buy the Alpha")
    assert tapped == ["write to Nuria that Leo is coming"]
