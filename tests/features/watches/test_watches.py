import itertools

import pytest
from aiohttp import web

from recado_core.schedules import stored
from recado_features.watches import comparing
from recado_features.watches.data import LastSeen, Snapshot
from recado_features.watches.parsing import readable
from recado_workers.runtime import scheduler
from tests.standins.model import call, fail, say
from tests.standins.web import Site
from tests.support.clock import clock_fixture
from tests.support.waiting import needs, until
from tests.support.web import site

__all__ = ["clock_fixture", "site"]
HOUR = 3600


@pytest.fixture
def more_settings(site):
    return {"fetch_allow": site.endpoint, "watch_daily_calls": 4}


def shop(price):
    """Its script, form token and request id differ at every visit."""
    visits = itertools.count()

    async def serve(_):
        n = next(visits)
        body = (
            f"<html><script>var now = {n}</script><h1>Kettle</h1><input type=hidden value={n}>"
            f"<p>Price: <b>{price} €</b></p><p>Request a1b2c3d4e5f6a7b8c{n}</p></html>"
        )
        return web.Response(text=body, content_type="text/html")

    return serve


@pytest.fixture
def checks(clock, recado, model, ada):
    async def checks(count, seconds=HOUR):
        """The messages and the number of model calls that they bring."""
        shown, asked = len(ada.texts), len(model.requests)
        for _ in range(count):
            await clock.passes(seconds, recado)
        return ada.texts[shown:], len(model.requests) - asked

    return checks


def watch(url, condition="the price is under 40"):
    return call("watch", url=url, condition=condition, every_seconds=HOUR)


async def test_only_a_change_costs_a_call_and_only_news_a_message(
    checks, recado, model, site, use, ada
):
    url = site.page("/kettle", shop(59))
    assert "Price: 59 €" in await use(ada, watch(url))
    assert "👀 the price is under 40" in (await ada.asks("/schedules", "Every hour")).text
    assert await checks(3) == ([], 0) and len(site.visits) == 4

    site.page("/kettle", shop(55))
    model.will(call("nothing_to_report"))
    assert await checks(2) == ([], 1)
    assert "- Price: 59 €\n+ Price: 55 €" in model.last.text()
    assert sorted(model.last.tools) == ["end_watch", "nothing_to_report"]

    site.page("/kettle", shop(39))
    model.will(say("It is cheap now."))
    await recado.restart()
    [news], calls = await checks(2)
    assert calls == 1 and url in news and "Before: Price: 55 €\nNow: Price: 39 €" in news

    site.page("/kettle", shop(20))
    model.will(call("end_watch", message="From 39 to 20."))
    [news], calls = await checks(2, 12 * HOUR)
    assert calls == 1 and "stopped watching" in news and "Before" not in news
    assert not await recado.store.redis.keys("schedules*")


async def test_failures_are_told_once_and_lose_no_change(checks, model, site, use, ada):
    async with Site() as private:
        assert "Error" in await use(ada, watch(private.page("/", "ours"))) and not private.visits
    assert "404" in await use(ada, watch(f"{site.url}/typo"))
    assert "down for now" in await use(ada, watch(site.page("/kettle", status=503)))
    [notice], calls = await checks(5)
    assert calls == 0 and "503" in notice

    site.page("/kettle", shop(39))
    model.will(fail(400), fail(400), say("It is 39."))
    [news], _ = await checks(3)
    assert "It is 39." in news


async def test_a_restless_page_is_held_to_its_daily_calls(checks, model, site, use, ada):
    visits = itertools.count()

    async def counter(_):
        return web.Response(text=f"Visitor {next(visits)}")

    await use(ada, watch(site.page("/", counter)))
    model.script = call("nothing_to_report")
    [notice], calls = await checks(12, 2 * HOUR)
    assert 2 < calls <= 4 and "keeps changing" in notice


async def test_an_entry_with_no_date_is_told_once_however_late(checks, model, site, use, ada):
    def feed(*titles):
        items = "".join(
            f"<item><title>{t}</title><link>{site.url}/{t}</link></item>" for t in titles
        )
        body = f'<rss version="2.0"><channel><title>Jobs</title>{items}</channel></rss>'
        return site.page("/feed", body, "application/rss+xml")

    await use(ada, watch(feed("baker"), "any new job"))
    feed("welder", "baker")
    assert (await checks(1))[1] == 1
    assert "welder" in model.last.text() and "baker" not in model.last.text()
    feed("welder")
    assert await checks(1, 8 * 24 * HOUR) == ([], 0)
    feed("baker", "welder")
    assert await checks(1, 8 * 24 * HOUR) == ([], 0)


@needs("chromium")
@pytest.mark.slow
async def test_a_page_that_scripts_fill_is_read_in_the_browser(checks, model, site, use, ada):
    def app(price):
        return site.page("/", f"<body><script>document.body.append('Price: {price}')</script>")

    assert "Price: 59" in await use(ada, watch(app(59)))
    assert await checks(1) == ([], 0)
    app(39)
    assert (await checks(1))[1] == 1 and "+ Price: 39" in model.last.text()


async def test_it_is_never_checked_more_often_than_the_minimum(clock, recado, site, use, ada):
    await use(ada, call("watch", url=site.page("/", "a"), condition="it moves", every_seconds=1))
    await use(ada, call("change_schedule", id="moves", cron="* * * * *"))
    [one] = await stored.everything(recado.store)
    assert one.upcoming(2) == [clock.now + 300, clock.now + 600]


async def test_a_crowd_takes_turns_and_stays_spread(clock, recado, site, use, ada, monkeypatch):
    tick, allowed = scheduler.tick, []

    async def only_note(_store, _settings, patient):
        allowed.append(patient)

    monkeypatch.setattr(scheduler, "tick", only_note)
    monkeypatch.setattr(scheduler, "_CHATTING_SECONDS", 3600)
    await until(lambda: allowed)
    await use(ada, watch(site.page("/", "a")))
    await until(lambda: allowed[-1] == 1)
    assert allowed[0] == 6

    [first], batch = await stored.everything(recado.store), recado.store.batch()
    for number in range(7):
        stored.save(batch, first.but(id=f"s{number}", revision=None))
    await batch.commit()
    for seconds, patient, checked in ((HOUR, 1, 1), (2, 6, 7), (2, 6, 8), (2, 6, 8)):
        clock.now += seconds
        await tick(recado.store, recado.settings, patient)
        await recado.settles()
        assert len(site.visits) == 1 + checked
    assert len({one.next_at for one in await stored.everything(recado.store)}) == 3


def test_a_change_deep_in_a_long_page_is_shown_alone():
    def seen(price):
        rows = "".join(f"<tr><td>Part {n}<td>{price if n == 3000 else 5}" for n in range(6000))
        page = readable(f"<table>{rows}</table>".encode(), url="", content_type="text/html")
        return Snapshot(lines=page["lines"])

    change = comparing.between(LastSeen(seen=seen(5)), seen(7))
    assert (change.old, change.new) == (["Part 3000 | 5"], ["Part 3000 | 7"])


async def test_a_long_page_is_watched_to_its_end_or_refused_at_once(checks, model, site, use, ada):
    filler = "".join(f"<p>Line {n} {'of the timetable ' * 5}</p>" for n in range(2600))
    assert "more than 500000 characters" in await use(ada, watch(site.page("/longer", filler * 3)))
    await ada.asks("/new", "New conversation")
    url = site.page("/long", f"{filler}<p>Sold out</p>")
    await use(ada, watch(url, "tickets are on sale"))
    site.page("/long", f"{filler}<p>On sale</p>")
    await checks(1)
    assert len(filler) > 240_000 and "On sale" in model.last.text("user")
