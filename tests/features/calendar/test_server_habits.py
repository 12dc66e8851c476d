"""Calendar servers that fail, and the habits that only some of them have."""

import asyncio
import ssl

import pytest
from aiohttp import web

from recado_features.accounts import dav
from recado_tools.web import client
from tests.features.calendar.asking import WEEKLY, approved, listing, shown
from tests.standins.dav import Nextcloud
from tests.standins.model import call
from tests.support.calendar_server import event, ics
from tests.support.connections import ids_in

pytestmark = pytest.mark.usefixtures("clock")
DAY = listing("10-27", "10-28")
TIMES = {"start": "2026-10-27T21:00", "end": "2026-10-27T23:00"}
BINS = event("bins", "Bins", "20261027T2000", "20261027T2010")


@pytest.fixture
async def calendar(mailbox):
    async with Nextcloud(mailbox.address) as server:
        yield server


def answers(status, text=""):
    async def answer(request):
        return web.Response(status=status, text=text)

    return answer


async def never_answers(request):
    await asyncio.Event().wait()


async def test_an_invitation_that_no_one_could_send_is_said_to_be_unsent(
    recado, model, calendar, ada
):
    calendar.delivery = "5.0"
    await recado.restart(mail_address=None)
    inviting = call("create_event", title="Dinner", attendees=["bo@club.test"], **TIMES)
    assert "No one has told bo@club.test" in await approved(model, ada, inviting, "Invite")


async def test_a_server_that_reports_nothing_is_not_said_to_have_written(
    recado, model, calendar, smtp, ada
):
    calendar.delivery = None
    inviting = call("create_event", title="Dinner", attendees=["bo@club.test"], **TIMES)
    assert "does not say whether" in await approved(model, ada, inviting, "Invite")
    assert not smtp.taken


async def test_a_subscription_is_read_with_no_password(recado, calendar, site, use, ada):
    calendar.subscribed["Council"] = site.page("/bins.ics", ics(BINS), "text/calendar")
    await recado.restart(fetch_allow=site.endpoint)
    assert shown(await use(ada, DAY)) == ["10-27 20:00–20:10 · Bins"]
    assert "Authorization" not in site.visits[0].headers


async def test_a_subscription_that_fails_spoils_no_other_calendar(recado, calendar, site, use, ada):
    calendar.subscribed["Council"] = site.page("/bins.ics", ics(BINS), "text/calendar")
    calendar.has("a", "Dentist", "20261027T1000", "20261027T1100")
    await recado.restart(fetch_allow="")
    found = await use(ada, DAY)
    assert "Dentist" in found and "Council was not read: that is a private address" in found
    assert not site.visits


async def test_a_redirect_from_behind_a_proxy_stays_on_tls(
    recado, calendar, dovecot, use, ada, monkeypatch
):
    calendar.behind_a_proxy = True
    calendar.has("a", "Dentist", "20261027T1000", "20261027T1100")
    tls = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    tls.load_cert_chain(dovecot.certificate, dovecot.root / "key.pem")
    trusting = ssl.create_default_context(cafile=dovecot.certificate)
    monkeypatch.setattr(client, "_tls", lambda: trusting)
    monkeypatch.setattr(dav, "_ROOTS", ())  # so that only the redirect leads there
    await recado.restart(calendar_url=await calendar.also_on_tls(tls))
    assert "Dentist" in await use(ada, DAY)


async def test_a_failed_search_never_passes_for_an_empty_day(calendar, use, ada, monkeypatch):
    whole = '<multistatus xmlns="DAV:"><response><href>/a.ics</href>{}</response></multistatus>'
    for trouble, cause in (
        (answers(503), "does not answer"),
        (answers(429), "too many"),
        (answers(403), "403 Forbidden"),
        (answers(207, '<multistatus xmlns="DAV:"><resp'), "damaged or cut off"),
        (answers(207, whole.format("<status>HTTP/1.1 507 No room</status>")), "only a part"),
        (answers(207, whole.format("")), "damaged events"),
        (never_answers, "took too long"),
    ):
        calendar.trouble["REPORT"] = trouble
        monkeypatch.setattr(dav, "_SECONDS", 2 if trouble is never_answers else 30)
        assert cause in await use(ada, DAY)


async def test_a_write_with_no_answer_is_said_to_be_in_doubt(calendar, use, ada):
    calendar.trouble["PUT"] = answers(504)
    assert "may or may not" in await use(ada, call("create_event", title="Dinner", **TIMES))


async def test_a_split_that_cannot_be_finished_is_taken_back(calendar, use, ada):
    async def refuses_changes(request):
        return web.Response(status=403) if "If-Match" in request.headers else None

    calendar.has("a", "Practice", "20261020T1700", "20261020T1800", WEEKLY)
    before, [seen] = calendar.text, ids_in(await use(ada, DAY))
    calendar.trouble["PUT"] = refuses_changes
    assert "403" in await use(ada, call("change_event", id=seen, title="Match", following=True))
    assert calendar.text == before


async def test_feeds_are_read_however_their_server_labels_them(recado, calendar, use, ada):
    fair = ics(event("a", "Feria de León", "20261027", "20261028"))
    await recado.restart(calendar_url=f"{calendar.url}{calendar.root}/feed.ics")
    for content, read in (
        (fair.encode("latin-1"), "Feria de León"),
        (fair.encode(), "Feria de León"),
        (fair.encode().replace(b"\xb3", b"\r\n \xb3"), "Feria de León"),
        (fair.encode()[:-20], "damaged or cut off"),
    ):

        async def feed(request, content=content):
            if "Chrome/" not in request.headers["User-Agent"]:  # as some Microsoft 365 tenants do
                return web.Response(status=500)
            return web.Response(body=content, content_type="text/calendar", charset="iso-8859-1")

        calendar.trouble["GET"] = feed
        assert read in await use(ada, DAY)


async def test_two_feeds_from_one_host_have_their_own_names(recado, site, bea):
    await recado.restart(fetch_allow=site.endpoint)
    for path, name in (("/a.ics", "School"), ("/b.ics", "Club"), ("/c.ics", "Club")):
        url = site.page(path, ics(f"X-WR-CALNAME:{name}", BINS), "text/calendar")
        await bea.asks(f"/connect {url}", "is connected")
    listed = await bea.asks("/connect", "School")
    assert listed.text.splitlines()[:3] == ["📅 School", "📅 Club", "📅 Club 2"]
