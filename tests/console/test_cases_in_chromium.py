"""Each page and each stale button says what is true now, in Chromium at both sizes."""

import asyncio
import gzip

import pytest

from recado_console import lookups
from recado_core.identity import people, roles
from recado_core.oversight import traces
from recado_core.schedules import stored
from recado_core.spending import ledger
from recado_core.spending.ledger import Period
from recado_core.storage import backups
from recado_memory.embedder import Embedder
from recado_memory.vectors.indexer import Indexer
from tests.standins.model import call, say
from tests.support.calendar_server import ics
from tests.support.clicking import DESKTOP, PHONE, follow, press, sees
from tests.support.phone import Phone
from tests.support.waiting import needs, until

pytestmark = needs("chromium")


@pytest.fixture(params=[DESKTOP, PHONE], ids=["desktop", "phone"])
async def go(request, page, console):
    async def go(route):
        await page.goto(console.url + route)
        return await page.locator("main").inner_text()

    await page.set_viewport_size(request.param)
    return go


async def remind(recado, model, phone, text):
    model.will(call("set_reminder", text=text, in_seconds=9000), say("Set."))
    await phone.asks("remind me", "Set.")
    [schedule] = await stored.everything(recado.store)
    return schedule


async def test_empty_answers_need_attention(go, page, model, ada):
    model.script = lambda _: say("")
    await go("/")
    for _ in range(2):
        await ada.asks("hi")
    await sees(page, "Needs attention")


async def test_ignore_on_someone_who_was_admitted_meanwhile(recado, console, go, page, eve):
    await eve.asks("hello")
    await until(lambda: roles.waiting(recado.store))
    await go("/people")
    await console.post("/people/role", account=eve.account, role="member")
    await press(page, "Ignore")
    await sees(page, "is a member. That page was out of date")
    await eve.asks("hi", "You said")


async def test_a_stale_role_does_not_bring_a_revoked_person_back(recado, console, go, page, bea):
    await bea.asks("hi")
    await go("/people")
    await console.post("/people/role", account=bea.account, role="revoked")
    row = page.locator("li", has_text="User1002")
    await row.get_by_text("Change…").click()
    await row.get_by_role("button", name="Set role").click()
    await sees(page, "has no access. That page was out of date")
    assert people.role_of(await recado.person(bea), recado.settings) is None


async def test_pausing_what_was_paused_meanwhile(recado, console, go, page, model, ada):
    schedule = await remind(recado, model, ada, "Stretch")
    await go("/schedules")
    await console.post(f"/schedules/{schedule.id}/pause")
    await press(page, "Pause")
    await sees(page, "Already paused, so nothing was done: “Stretch”")

    stored.remove(batch := recado.store.batch(), await stored.get(recado.store, schedule.id))
    await batch.commit()
    await press(page, "Resume")
    await sees(page, "It may have ended")
    await sees(page, "Nothing is scheduled")


@pytest.mark.settings(console_shows="all")
async def test_the_audit_log_shows_the_new_state_and_whose_it_was(
    recado, go, page, model, ada, bea
):
    await ada.asks("/start")
    await remind(recado, model, bea, "Stretch")
    await go("/schedules")
    for name in ("Pause", "Resume"):
        await press(page, name)
        await sees(page, f"{name}d: ")
    await go("/audit")
    for action, is_paused in (("paused", True), ("resumed", False)):
        entry = await page.locator("li", has_text=f"reminder {action}").text_content()
        assert ("paused" in entry.partition(action)[2].lower()) is is_paused
        assert "User1001, for User1002" in entry


async def test_undo_says_which_budget_goes_back_to_what(go, ada, bea):
    await bea.asks("hi")
    await ada.asks(f"/usage limit day 9 {bea.account}", "now $9.00")
    assert "Daily budget (User1002): back to $3.00, the default" in await go("/undo")


async def test_a_call_that_is_stopped_has_its_cost_in_the_trace(recado, go, page, model, ada):
    model.will(say("Never.", wait=asyncio.Event()))
    ada.says("think")
    await until(lambda: model.requests)
    ada.says("/stop")
    [trace] = await until(lambda: traces.newest(recado.store, 0, 9))
    spent = await ledger.spent(recado.store, Period.DAY, ledger.today(recado.settings))
    assert trace.usd == pytest.approx(spent, abs=1e-8) and spent > 0
    assert "openai/standin, unfinished" in await go(f"/traces/{trace.origin.audience}/{trace.id}")


@pytest.mark.parametrize("dropped", [1, 9], ids=["once", "for good"])
async def test_a_message_whose_answer_is_lost_is_not_offered_again(
    recado, go, page, model, dropped
):
    tries = []

    async def accept_and_drop(route):
        tries.append(response := await route.fetch())
        await (route.abort() if len(tries) <= dropped else route.fulfill(response=response))

    await go("/chat")
    await page.route("**/chat", accept_and_drop)
    await page.get_by_label("Message").fill("Only once")
    await press(page, "Send")
    await sees(page, "You said: Only once")
    await until(lambda: len(tries) == min(dropped + 1, 3))
    await recado.settles()
    assert await page.get_by_label("Message").input_value() == ""
    assert await page.locator(".line.mine").count() == len(model.requests) == 1


async def test_a_message_that_never_arrived_is_offered_again(go, page):
    await go("/chat")
    await page.route("**/chat", lambda route: route.abort())
    await page.get_by_label("Message").fill("Try me")
    await press(page, "Send")
    await page.wait_for_function("() => document.querySelector('textarea').value == 'Try me'")
    await page.unroute("**/chat")
    await press(page, "Send")
    await sees(page, "You said: Try me")


@pytest.fixture
async def two_pages_of_notes(recado, model, ada, monkeypatch):
    monkeypatch.setattr(lookups, "PAGE", 1)
    model.will(call("remember", text="Likes tea") + call("remember", text="Has a cat"), say("Ok."))
    await ada.asks("remember: likes tea, has a cat", "Ok.")


async def test_deleting_the_last_note_of_page_two_shows_page_one(two_pages_of_notes, go, page):
    await go("/memory")
    await follow(page, "Next")
    await sees(page, "2–2 of 2")
    await page.get_by_text("Edit…").click()
    await press(page, "Delete")
    await sees(page, "Undo brings it back")
    assert await page.locator("li .words").count() == 1


async def test_a_search_for_nonsense_finds_nothing(two_pages_of_notes, recado, go, local_embedder):
    await recado.restart(**local_embedder)
    await until(lambda: recado.services.get(Embedder).ready)
    await until(lambda: is_indexed(recado))
    assert "Nothing was found" in await go("/memory?q=zzzqq")
    assert "cat" in await go("/memory?q=cat")


async def is_indexed(recado):
    return not await recado.services.get(Indexer).behind()


@pytest.mark.parametrize("kept", [0, 30], ids=["empty", "cut short"])
async def test_a_damaged_backup_is_not_shown_as_good(recado, go, kept):
    whole = gzip.compress(bytes(range(256)))
    (path := backups.new_path(recado.settings, backups.DAILY, backups.SUFFIX)).write_bytes(whole)
    assert "latest" in await go("/backups") and backups.listed(recado.settings)
    path.write_bytes(whole[:kept])
    shown = await go("/backups")
    assert "damaged" in shown and "latest" not in shown.partition("On the server")[0]


async def test_leading_zeros_name_the_same_account(recado, go, page, telegram):
    await go("/people")
    await page.get_by_label("User number").fill("04004")
    await press(page, "Add")
    await sees(page, "is now a member")
    await Phone(telegram, 4004).asks("hi", "You said")


async def test_two_feeds_from_one_host_have_their_own_names(go, site, ada):
    for path, named in (
        ("/a", "X-WR-CALNAME:School"),
        ("/b", "CALSCALE:GREGORIAN"),
        ("/c", "METHOD:PUBLISH"),
    ):
        url = site.page(f"{path}.ics", ics(named), "text/calendar")
        await ada.asks(f"/connect {url}", "is connected")
    shown = (await go("/connections")).splitlines()
    assert {"School", "127.0.0.1", "127.0.0.1 2"} <= {line.strip() for line in shown}


async def test_someone_who_declined_a_list_is_not_shown_as_sharing_it(
    recado, go, use, model, ada, bea
):
    await bea.asks("/start")
    await use(ada, call("edit_list", name="shopping", add=["milk"]))
    model.will(call("share_list", name="shopping", person="User1002"))
    await ada.asks("share the shopping list with User1002", "I have asked")
    bea.presses(await bea.sees_card("wants to send"), "Decline")
    await ada.sees("declined")
    shown = await go("/lists")
    assert "milk" in shown and "User1002" not in shown


async def test_undo_says_what_it_will_do_to_a_list(go, use, ada):
    await use(ada, call("edit_list", name="weekly", add=["milk", "jam"]))
    assert "Delete the list “weekly”, with its 2 items" in await go("/undo")
