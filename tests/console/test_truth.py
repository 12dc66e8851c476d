"""Pages say what is true now, in an owner's words."""

import gzip
import os
import re

import pytest

from recado_bot.rendering.markdown import render
from recado_bot.rendering.web import as_web
from recado_console import amounts
from recado_core.oversight import damage
from recado_core.oversight.health import count_failure
from recado_core.oversight.standing import STANDING, Permission, StandingApproval
from recado_core.schedules import stored
from recado_core.spending import ledger
from recado_core.storage import backups
from recado_core.storage.collection import Items
from recado_features.accounts import connection, problems
from recado_features.accounts.connection import CONNECTIONS
from tests.standins.model import call, echo, fail, say
from tests.support.console import serving, words
from tests.support.installation import free_port


async def health(console):
    response = await console.get("/healthz")
    assert response.status_code == (503 if response.json()["problems"] else 200)
    return response.json()


async def test_a_failing_model_and_a_budget_that_has_stopped(recado, console, model, ada, bea):
    assert "not tried yet" in await console.read("/")
    for status, why in ((401, "refused the key"), (503, "could not be reached")):
        model.script = lambda _, status=status: fail(status, "The provider's own words")
        await ada.asks("hello", "provider")
        assert why in (await health(console))["problems"]["model"]
        overview = await console.read("/")
        assert "Needs attention" in overview and why in overview
        newest = re.search(r'href="(/traces/[^"]+)"', (await console.get("/traces")).text)[1]
        trace = await console.read(newest)
        assert f"openai/standin: its provider {why}" in trace and "own words" in trace
        model.script = echo
        await ada.asks("again", "You said: again")
        await console.shows("/", "All is working")
        assert why in await console.read("/")  # among the last errors

    await bea.asks("hi", "You said")
    await console.post("/people/budget", audience=(await recado.person(bea)).audience, day="0")
    await bea.asks("more", "I have stopped")
    assert "own budget" in (await health(console))["warnings"]["budget"]
    assert "Stopped by this budget" in await console.read("/people")

    await console.post("/people/budget", audience="*", month="0.001")  # less than one call may cost
    await ada.asks("more", "I have stopped")
    assert "has stopped" in (await health(console))["problems"]["budget"]
    assert "Needs attention" in await console.read("/")
    await console.post("/people/budget", audience="*", month="50")
    assert (await health(console))["ok"]
    spent = ledger.Spending((await recado.person(ada)).audience, "chat", "any", 61)
    ledger.add(batch := recado.store.batch(), ledger.today(recado.settings), spent)
    await batch.commit()
    assert "has stopped" in (await health(console))["problems"]["budget"]


@pytest.mark.settings(fallback_models="openai/spare")
async def test_a_fallback_that_works_makes_it_a_warning(console, model, ada):
    model.script = lambda asked: echo(asked) if asked.body["model"] == "spare" else fail(401)
    await ada.asks("hello", "You said")
    found = await health(console)
    assert (
        "model" not in found["problems"] and "openai/spare stands in" in found["warnings"]["model"]
    )


@pytest.mark.settings(timezone="America/Los_Angeles")
async def test_schedules_guests_and_the_audit_log(recado, console, model, ada, bea):
    for phone, text in ((ada, "Stretch"), (bea, "Buy zorblat")):
        model.will(call("set_reminder", text=text, in_seconds=9000), say("Set."))
        await phone.asks("remind me", "Set.")
    mine, hers = await stored.everything(recado.store)
    run = await console.form("/schedules", f"/schedules/{mine.id}/run")
    assert re.search(r"last run [^·]*\(America/Los_Angeles\)", words(await console.post(run)))
    await recado.settles()
    assert "not run again" in words(await console.post(run))

    audience = hers.origin.audience
    await console.post("/people/budget", audience=audience, day="2")
    await console.post("/people/role", account=bea.account, role="guest")
    assert "It will not run: User1002" in await console.read("/schedules")
    assert "cannot run" in words(await console.post(f"/schedules/{hers.id}/run"))
    assert f"audience={audience}" not in (await console.get("/people")).text
    assert (await console.post("/people/budget", audience=audience, day="1")).status_code == 400

    log = await console.read("/audit")
    assert "User1002: $2.00 a day" in log and "reminder run Stretch" in log
    assert re.search(r"\d\d:\d\d P[SD]T", log)
    assert not [one for one in (audience, mine.id, bea.account) if one in log]
    found = await console.read("/audit", q="USER1002 budget")
    assert "$2.00" in found and "Stretch" not in found
    assert "No entries" in await console.read("/audit", q="zorblat")

    watch = mine.but(
        id="w", kind="watch", text="Under 300", details={"url": "https://shop.test/bike"}
    )
    stored.save(batch := recado.store.batch(), watch.but(revision=None))
    await batch.commit()
    watches = await console.read("/schedules", kind="watch")
    assert "Watch (1)" in watches and "shop.test/bike" in watches and "Stretch" not in watches


async def test_features_pages_follow_the_privacy_setting(recado, console, model, ada, bea):
    batch, audiences = recado.store.batch(), []
    for phone, word in ((ada, "quibble"), (bea, "zorblat")):
        model.will(call("edit_list", name="shopping", add=[word]), say("Done."))
        await phone.asks("put it down, and what else?", "Done.")
        audiences.append(audience := (await recado.person(phone)).audience)
        standing = StandingApproval(
            id="one", permission=Permission(kind="site", site=f"{word}.test")
        )
        await Items(STANDING, batch, audience, phone.account).add(standing)
        mailbox = connection.mailbox(f"{word}@mail.test", "", "")
        [mailbox] = await Items(CONNECTIONS, batch, audience, phone.account).add(mailbox)
        await problems.note(recado.store, mailbox, "refused", "", None, patient=False)
    await batch.commit()

    routes = ("/lists", "/connections", "/allowed")
    for route in (*routes, "/"):
        shown = await console.read(route)
        assert "quibble" in shown and "zorblat" not in shown, route
    assert (await console.read("/connections")).count("Not working") == 2
    changes = {"console_shows": "all", "console_port": free_port()}
    async with serving(recado.settings.model_copy(update=changes), recado.store) as showing:
        await showing.sign_in()
        for route in routes:
            assert "zorblat" in await showing.read(route), route
        assert (await showing.post("/allowed/remove", of=audiences[1], id="one")).status_code == 403

    for route, kept in (("/allowed", STANDING), ("/connections", CONNECTIONS)):
        form = await console.form(route, f"{route}/remove")
        assert "quibble" in words(await console.post(form))
        assert "already gone" in words(await console.post(form))
        assert [len(await kept.of(recado.store, one)) for one in audiences] == [0, 1]


async def test_backups_and_damage(alone):
    await alone.sign_in()
    assert "No backup yet" in await alone.read("/backups")
    alone.settings.backups_dir.mkdir(parents=True)
    old = backups.new_path(alone.settings, backups.KEPT, backups.SUFFIX)
    old.write_bytes(gzip.compress(b"x" * 2000, compresslevel=0))
    os.utime(old, (1e9, 1e9))
    shown = await alone.read("/backups")
    assert "9 Sep 2001 01:46 UTC" in shown and "2.0 kB" in shown
    assert "more than two days old" in shown and "Kept until you delete it" in shown

    count_failure(batch := alone.store.batch(), backups.DATA.name)
    await batch.commit()
    await damage.note(alone.store, "it is empty")
    assert "backup has failed" in await alone.read("/backups")
    assert "See the backups" in await alone.read("/")
    for route in ("/", "/backups"):
        assert "“recado restore --force”" in await alone.read(route)


def test_amounts():
    read = {"1,000": 1000, "$12,500.50": 12_500.5, "1,5": 1.5, "0.125": 0.125, " ": None, "0": 0}
    assert {typed: amounts.parse(typed) for typed in read} == read
    for typed in ("1.000", "0,125", "1,0000", "1 000", "-1", "1e3", "nan", "١٢", "1000000"):
        with pytest.raises(ValueError):
            amounts.parse(typed)
    for usd in (0, 100, 1000, 1.125, 0.0005, 12.5):
        assert amounts.parse(amounts.as_typed(usd)) == usd


def test_tables_and_bare_addresses_in_the_chat():
    shown = as_web(render("Fares\n\n| To | € |\n|-|-|\n| <b>Porto | *9* |\n\na | b"))
    assert "<tr><td>&lt;b&gt;Porto</td><td><em>9</em></td></tr></table>" in shown
    assert shown.startswith("Fares") and shown.endswith("a | b")
    shown = as_web(render("(See https://x.test/a_(b)?c=1&d.) `https://y.test`"))
    assert re.findall('href="(.*?)"', shown) == ["https://x.test/a_(b)?c=1&amp;d"]


async def test_a_web_page_or_empty_answers_are_no_working_model(recado, console, model, site, ada):
    model.script = say("")
    for _ in range(3):
        await ada.asks("hello", "empty answer")
    assert "empty" in (await health(console))["problems"]["model"]
    site.page("/v1/chat/completions", "<html><h1>Welcome to nginx</h1></html>")
    await recado.restart(model_api_base=f"{site.url}/v1")
    await ada.asks("hello", "provider")
    assert "model" in (await health(console))["problems"]
    assert "Needs attention" in await console.read("/")
