import asyncio
import re

import pytest

from recado_core.schedules import stored
from tests.standins.model import call, fail, say
from tests.standins.news import rss
from tests.support.clock import at
from tests.support.phone import GROUP
from tests.support.waiting import until
from tests.support.web import links_in

pytestmark = pytest.mark.usefixtures("clock", "news", "recado")


def digests(phone):
    return [m for m in phone.messages if "Your digest" in m.text]


def links(message):
    return [entity["url"] for entity in message.entities if entity["type"] == "text_link"]


async def test_three_items_and_then_expand_the_second(clock, recado, model, site, ada):
    await ada.asks("/digest on", "every day at 07:30")
    await clock.reaches(at("2026-10-23 07:30"), recado)
    [digest] = digests(ada)
    assert digest.text.split("\n\n") == [
        "📰 Your digest, Fri 2026-10-23",
        "1. Chip prices fall by half · AI\nIn short: Chips got cheaper.",
        "2. acme/rocket · GitHub\nIn short: Rocket deploys in a second.",
        "3. A tiny database · Hacker News\nIn short: It fits in 4 KB.",
    ]
    database = f"{site.url}/db_%28tiny%29"
    assert links(digest) == [f"{site.url}/chips", "https://github.com/acme/rocket", database]
    saved = await recado.workspace(ada) / "digests/news-2026-10-23.md"
    assert database in saved.read_text()

    model.will(call("github_repository", repository="acme/rocket"), say("It is fast."))
    await ada.asks("expand the second", "It is fast.")
    assert "[acme/rocket](https://github.com/acme/rocket)" in model.requests[0].text("assistant")
    model.will(lambda r: call("web_fetch", urls=links_in(r.text("assistant"))[1:2]), say("Small."))
    await ada.asks("and the third", "Small.")
    assert "4 KB" in model.last.results[-1]

    await ada.asks("/digest now", "I found nothing")
    assert database in saved.read_text() and "found nothing" in saved.read_text()
    await clock.reaches(at("2026-10-29 07:30"), recado)
    await clock.reaches(at("2026-10-31 07:30"), recado)
    assert [len(links(one)) for one in digests(ada)] == [3, 0, 0, 3]


async def test_duplicates_dead_links_and_stale_entries_are_dropped_and_it_stays_short(
    clock, model, site, searxng, hacker_news, ada
):
    hacker_news.post("Cheap chips", f"{site.url}/chips/?utm_source=hn#top")
    hacker_news.post("Chip Prices Fall by Half!", site.page("/copy", "The same.", "text/plain"))
    hacker_news.post("Short link", site.page("/short", status=302, Location="/chips"))
    hacker_news.post("Gone", site.url + "/gone")
    for n in range(20):
        hacker_news.post(f"{n} {'long ' * 90}", site.page(f"/{n}", "word " * 900, "text/plain"))
    searxng.hits.append(("A front page", site.page("/", "Welcome", "text/plain"), ""))
    walled = site.page("/walled", status=403)
    entries = [("Stale", site.url + "/0", clock.now - 9e5), ("Paid", walled, clock.now)]
    await ada.asks(f"/digest feeds add {site.page('/feed', rss('Mine', *entries))}", "Feed 1")
    digest = await ada.asks("/digest now", "Your digest")
    paths = [url.removeprefix(site.url) for url in links(digest) if "github" not in url]
    assert paths == ["/walled", "/chips", "/db_%28tiny%29", "/0", "/1", "/2", "/3"]
    assert "Paid · 127.0.0.1 (I could not open it)" in digest.text and "Stale" not in digest.text
    assert len(digest.text) < 2000


async def test_a_failed_source_is_one_line_and_the_model_adds_no_link(
    model, hacker_news, github, ada
):
    hacker_news.down, github.remaining = True, 0
    written = (
        "Sure!\n**1.** | Chips [x](http://a.test/1) | See www.a.test or a.test/2 now\n9 | No | No"
    )
    model.asides.insert(0, lambda _: say(written))
    digest = await ada.asks("/digest now", "Your digest")
    _, item, failed = digest.text.split("\n\n")
    assert item.endswith("See or now") and "a.test" not in item and len(links(digest)) == 1
    assert re.fullmatch(r"⚠️ Not read today: GitHub \(.*limit.*\); Hacker News \(.*503\)", failed)


@pytest.mark.parametrize("reply", [fail(500), say("I cannot help with that.")])
async def test_without_the_model_the_headlines_arrive(model, ada, reply):
    model.asides.insert(0, lambda _: reply)
    digest = await ada.asks("/digest now", "Headlines only")
    assert len(links(digest)) == 3 and "A tiny database" in digest.text


@pytest.mark.settings(model_price="0,1000", model_max_output_tokens=100, budget_monthly_usd=0.01)
async def test_headlines_and_reminders_outlast_the_budget(clock, recado, model, ada):
    await ada.asks("/usage limit month 1", "now $1.00")
    model.will(call("set_reminder", text="oven", in_seconds=60), say("Set.", tokens=(1, 100)))
    await ada.asks("remind me", "Set.")
    await ada.asks("/usage limit month 0.01", "now $0.01")
    await ada.asks("/digest on", "is on")
    await ada.asks("hi", "I have stopped")
    await clock.reaches(at("2026-10-23 07:30"), recado)
    await ada.sees("⏰ oven")
    [digest] = digests(ada)
    assert len(links(digest)) == 3 and "Headlines only. I have stopped" in digest.text
    assert not model.aside_requests


async def test_the_command_and_plain_words_set_the_same_things(
    recado, model, use, site, searxng, ada
):
    feed = site.page("/feed", rss("Mine"))
    card = await ada.asks("/digest", "The digest is off")
    ada.presses(card, "Turn on")
    await ada.sees("The digest is on")
    for typed, expected in {
        "19h": "every day at 19:00",
        "days mon, thu": "Mon, Thu at 19:00 · next: Mon 2026-10-26 19:00",
        "topics cycling, hn": "Topics: cycling, Hacker News",
        f"feeds add {feed}": f"Feed 1: {feed}",
        f"feeds add {site.url}/typo": "404 Not Found. Nothing was changed",
        "feeds remove 2": "not one of",
        "time 25:00": "7:30am",
        "days someday": "weekdays",
        "topics " + "x" * 61: "at most",
        "frobnicate": "/digest time 7:30",
        "off": "The digest is off",
    }.items():
        await ada.asks(f"/digest {typed}", expected)
    await ada.asks("/new", "New conversation")
    await use(ada, call("set_digest", time="6:15am", days="weekdays", remove_feeds=[feed]))
    [digest] = await stored.everything(recado.store)
    assert (digest.cron, digest.details["feeds"], digest.paused) == ("15 6 * * 1,2,3,4,5", [], None)

    await ada.asks("/language es", "español")
    await use(ada, call("send_digest"))
    await ada.sees("Tu resumen, vie 2026-10-23")
    assert "Write in Spanish" in model.aside_requests[-1].text("system")
    assert searxng.queries == ["cycling news"]


@pytest.mark.settings(allow=f"telegram:1002,telegram:{GROUP}")
async def test_a_group_has_its_own_which_follows_a_migration_and_stops_when_disabled(
    clock, recado, telegram, hacker_news, ada, bea, eve
):
    await ada.asks("/digest topics Hacker News", "is on")
    await eve.in_group().asks("/digest on", "Only a member")
    await bea.in_group().asks("/digest on", "Topics: AI")
    telegram.migrate(ada.user, GROUP, -100900)
    group = ada.in_group(-100900)
    await group.asks("/digest here", "is on", thread=7)
    await clock.reaches(at("2026-10-23 07:30"), recado)
    assert [(len(links(m)), m.thread) for m in digests(group)] == [(3, 7)]
    assert [len(links(m)) for m in digests(ada)] == [1]
    assert hacker_news.listed == 1

    await group.asks("/disable", "")
    await clock.passes(86_400, recado)
    assert (len(digests(group)), len(digests(ada))) == (1, 2)


@pytest.mark.settings(owner_digest="6.45")
async def test_the_set_ups_choice_is_applied_once(recado, ada):
    await ada.asks("/start", "Recado")
    await until(lambda: stored.everything(recado.store))
    await ada.asks("/digest", "is on: every day at 06:45")
    await ada.asks("/digest off", "is off")
    await recado.restart()
    await ada.asks("/digest", "is off")


async def test_stop_ends_a_digest_that_is_being_made(recado, model, ada):
    model.asides.insert(0, lambda _: say("never", wait=asyncio.Event()))
    ada.says("/digest now")
    await until(lambda: model.aside_requests)
    ada.says("/stop")
    await recado.settles()
    await ada.sees("Stopped")
    assert not digests(ada)


async def test_an_entry_with_no_date_is_sent_once(clock, recado, site, ada):
    link = site.page("/undated", "Old but good.", "text/plain")
    feed = re.sub("<pubDate>.*</pubDate>", "", rss("Mine", ("Undated", link, 0)))
    await ada.asks(f"/digest feeds add {site.page('/feed', feed)}", "Feed 1")
    await ada.asks("/digest topics none", "is on")
    for days in (1, 8, 300, 300):
        await clock.passes(days * 86_400, recado)
    assert [len(links(one)) for one in digests(ada)] == [1, 0, 0, 0]
