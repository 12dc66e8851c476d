"""The three ways to Google Calendar."""

import re
from urllib.parse import parse_qs, urlsplit

import httpx
import pytest
from aiohttp import web

from tests.memory.leftovers import keys_holding
from tests.standins.dav import Google, Nextcloud
from tests.standins.model import call
from tests.support import mail_servers
from tests.support.calendar_server import card

ADDING = call(
    "create_event",
    title="Leo & Bo (swim)",
    start="2027-03-01T17:00",
    end="2027-03-01T18:00",
    repeat="FREQ=WEEKLY",
)
CLIENT = {f"google_{name}": value for name, value in Google.CLIENT.items()}


@pytest.fixture
async def google(mailbox):
    async with Google(mailbox.address, mail_servers.PASSWORD) as server:
        yield server


@pytest.fixture
def more_settings(google, mailbox, smtp, tmp_path):
    (file := tmp_path / "providers.toml").write_text(
        f'[gmail]\ndomains = ["home.test"]\nimap = "{mailbox.url}"\nsmtp = "{smtp.url}"\n'
        f"groups_password = false\n{google.provider()}"
    )
    allowed = ",".join(urlsplit(url).netloc for url in (google.url, mailbox.url, smtp.url))
    return {"mail_providers_file": file, "fetch_allow": allowed, "timezone": "Europe/Madrid"}


def link_in(message):
    [link] = (entity["url"] for entity in message.entities if entity["type"] == "text_link")
    return link


async def connect(phone, google, answer):
    return await phone.asks(f"/connect {google.address} {google.password}", answer)


async def agrees(offer):
    """Give the address at which a browser ends."""
    async with httpx.AsyncClient(trust_env=False) as browser:
        return (await browser.get(link_in(offer))).headers["location"]


async def test_the_app_password_is_tried_first(google, use, bea):
    await connect(bea, google, "with the same app password")
    await use(bea, ADDING)
    assert "Leo & Bo" in google.text
    await bea.asks("/connect", "Google Calendar (")
    assert "read and write, by app password" in bea.texts[-1]


async def test_a_sign_in_is_offered_where_the_password_is_refused(recado, google, use, bea):
    google.takes_password = False
    await recado.restart(**CLIENT)
    reached = await agrees(await connect(bea, google, "Sign in at Google"))
    await bea.asks(reached, "connected by your sign-in")
    await use(bea, ADDING)
    assert "Leo & Bo" in google.text and keys_holding(recado, "made-up-") == []
    await bea.asks(f"/connect {reached}", "declined or has expired")
    await bea.asks(reached, "declined or has expired")  # and its code reaches no model

    google.refresh_token = "made-up-another"
    await use(bea, call("list_events", start="2027-03-01", end="2027-03-02"))
    assert "/connect google" in (await bea.sees("Google wants a new sign-in")).text
    await bea.asks(await agrees(await bea.asks("/connect google", "Sign in")), "is connected")
    assert (await bea.asks("/connect", "by sign-in")).text.count("Google Calendar") == 1


async def test_someone_elses_sign_in_connects_nothing(recado, google, ada, bea):
    await recado.restart(**CLIENT)
    reached = await agrees(await ada.asks(f"/connect google {google.address}", "Sign in"))
    await bea.asks(f"/connect google {google.address}", "Sign in")
    await bea.asks(reached, "declined or has expired")


async def test_with_only_the_feed_a_new_event_is_a_link(google, use, bea):
    google.takes_password = False
    await connect(bea, google, "Secret address in iCal format")
    await bea.asks(f"{google.url}/ical/private-1/basic.ics", "connected by its feed")
    assert "Not added" in await use(bea, ADDING)
    link = urlsplit(link_in(await bea.sees("Add it to Google Calendar")))
    assert link.netloc == "calendar.google.com" and parse_qs(link.query) == {
        "action": ["TEMPLATE"],
        "text": ["Leo & Bo (swim)"],
        "dates": ["20270301T160000Z/20270301T170000Z"],
        "ctz": ["Europe/Madrid"],
        "recur": ["RRULE:FREQ=WEEKLY"],
    }


@pytest.fixture
async def nextcloud(recado, mailbox, more_settings, bea):
    async with Nextcloud(mailbox.address) as server:
        allowed = f"{more_settings['fetch_allow']},{urlsplit(server.url).netloc}"
        await recado.restart(fetch_allow=allowed)
        yield server


def adding(calendar, **more):
    times = {"start": "2027-03-01T17:00", "end": "2027-03-01T18:00"}
    return call("create_event", title="Lunch", calendar=calendar, **times, **more)


async def test_two_calendars_of_one_name_are_told_apart(google, nextcloud, model, use, bea):
    await connect(bea, google, "with the same app password")
    await bea.asks(
        f"/connect {nextcloud.url} {nextcloud.address} {nextcloud.password}", "connected"
    )
    refusal = await use(bea, adding("Home"))
    first, second = re.findall(r"Home \([^)]+\)", refusal)
    assert "Google" in first and "Lunch" not in google.text + nextcloud.text
    await use(bea, adding(second))
    assert "Lunch" in nextcloud.text and "Lunch" not in google.text
    await bea.sees(second)
    model.will(adding(first, attendees=["bo@club.test"]))
    await bea.asks("Invite Bo", f"Calendar: {first}")


async def test_two_accounts_at_one_host_are_told_apart(recado, mailbox, use, bea):
    async with Nextcloud(mailbox.address) as first, Nextcloud(mailbox.address) as second:
        servers = (first, second)
        await recado.restart(fetch_allow=",".join(urlsplit(one.url).netloc for one in servers))
        for one in servers:
            await bea.asks(f"/connect {one.url} {one.address} {one.password}", "connected")
        _, later = re.findall(r"Home \([^)]+\)", await use(bea, adding("Home")))
        await use(bea, adding(later))
        assert "Lunch" in second.text and "Lunch" not in first.text


async def test_google_is_a_link_beside_a_calendar_that_is_written(google, nextcloud, use, bea):
    await bea.asks(
        f"/connect {nextcloud.url} {nextcloud.address} {nextcloud.password}", "connected"
    )
    google.takes_password = False
    await connect(bea, google, "Secret address in iCal format")
    assert "Google" in await use(bea, adding("Gmail"))
    assert "Not added" in await use(bea, adding("Google"))
    await bea.sees("Add it to Google Calendar")


async def test_a_password_that_the_calendar_still_has_is_not_called_erased(recado, google, bea):
    await connect(bea, google, "with the same app password")
    bea.presses(await bea.asks("/connect", "by app password"), "Disconnect ✉️")
    await bea.sees("Google Calendar has the same password")


async def test_contacts_that_google_withholds_are_not_called_missing(google, use, bea):
    async def withheld(request):
        return web.Response(status=403) if request.path != f"{google.home}home/" else None

    await connect(bea, google, "with the same app password")
    google.knows(card("Sam", "TEL:5550101"))
    assert "5550101" in await use(bea, call("find_contact", name="Sam"))
    google.trouble["PROPFIND"] = withheld
    assert "were not read" in await use(bea, call("find_contact", name="Sam"))
