"""Under the default settings."""

import gzip

import pytest

from recado_bot.adapters.matrix import session
from recado_core.oversight import audit, audit_log, traces
from recado_tools.gates.rule_of_two import MOST_LINKS_UNASKED
from tests.memory.leftovers import keys_holding
from tests.standins.model import call, say
from tests.support import mail_servers
from tests.support.connections import calendar_settings
from tests.support.mail_servers import letter
from tests.support.web import web_settings


@pytest.fixture
def more_settings(site, searxng, calendar, dovecot, smtp):
    allowed = f"{site.endpoint},127.0.0.1:{dovecot.port},127.0.0.1:{smtp.port}"
    return web_settings(site, searxng) | calendar_settings(calendar) | {"fetch_allow": allowed}


@pytest.fixture
async def after_a_page(recado, model, site, ada):
    """Has the model read a diary and a page, and then give these replies."""
    (await recado.workspace(ada) / "diary").write_text("quokka")

    def then(*replies, page="Some text"):
        url = site.page("/page", page, "text/plain")
        model.will(call("web_fetch", urls=[url]), call("read_file", path="diary"), *replies)
        ada.says(f"Summarise {url}")

    return then


def connecting(mailbox, smtp):
    return f"/connect {mailbox.address} {mailbox.url} {smtp.url}"


@pytest.mark.parametrize("said", ["Dentist on Friday at 3", "never mind", "no"])
async def test_talk_is_not_tried_as_a_password(recado, mailbox, smtp, bea, said):
    await bea.asks(connecting(mailbox, smtp), "password")
    bea.presses(await bea.asks(said, "Was that your password?"), "No")
    await bea.sees(f"You said: {said}")
    assert not any("refused" in text for text in bea.texts)


async def test_a_reply_to_the_question_needs_no_tap_in_any_language(recado, mailbox, smtp, bea):
    await bea.asks("/language de", "Deutsch")
    question = await bea.asks(connecting(mailbox, smtp), "PASSWORT")
    await bea.asks(mail_servers.PASSWORD, "verbunden", reply_to=question)


async def test_an_early_or_a_late_password_reaches_nothing(recado, model, mailbox, smtp, bea):
    bea.says(connecting(mailbox, smtp))
    card = await bea.asks(mail_servers.PASSWORD, "Was that your password?")
    assert await recado.store.redis.ttl(f"connect:awaited:{bea.account}") == -1
    bea.presses(card, "Yes")
    await bea.sees("is connected")
    assert not model.requests and keys_holding(recado, mail_servers.PASSWORD) == []


async def test_mail_is_in_no_audit_and_leaves_with_its_connection(recado, mailbox, smtp, use, bea):
    mailbox.gets(letter("Welcome", "Your password is zorblat"))
    await bea.asks(f"{connecting(mailbox, smtp)} {mail_servers.PASSWORD}", "is connected")
    assert "zorblat" in await use(bea, call("search_mail"))
    await recado.settles()
    logged = str([entry async for entry in audit_log.entries(recado.store)])
    logged += str(await recado.store.redis.lrange(audit.UNCHAINED, 0, -1))
    assert "search_mail" in logged and "zorblat" not in logged
    bea.presses(await bea.asks("/connect", mailbox.address), "Disconnect")
    await bea.sees("is disconnected")
    assert await traces.of(recado.store, (await recado.person(bea)).audience)
    assert keys_holding(recado, "zorblat") == []


async def test_a_plain_backup_holds_no_login(recado, installation, ada, tmp_path):
    session.keep(session.folder_of(recado.settings) / "session.json", {"token": "syt-zorblat"})
    audience = (await recado.workspace(ada)).name
    await recado.store.redis.hset(f"browser:logins:{audience}", "epoch", "cookie-zorblat")
    for options, count in (((), 0), (("--secrets",), 2)):
        assert (await installation.command("backup", tmp_path / "b", *options)).status == 0
        assert gzip.decompress((tmp_path / "b").read_bytes()).count(b"-zorblat") == count


async def test_an_event_goes_to_no_calendar_that_was_guessed(calendar, use, ada):
    named = {name: calendar.beside(name) for name in ("Homework", "Work")}
    when = {"start": "2027-03-01T10:00", "end": "2027-03-01T11:00"}
    assert "ask" in await use(ada, call("create_event", title="Interview", **when))
    assert "one of" in await use(ada, call("create_event", title="Review", calendar="ork", **when))
    await use(ada, call("create_event", title="Review", calendar="work", **when))
    await ada.sees("Added Review to Work")
    assert "Review" in named["Work"].text
    assert "SUMMARY" not in named["Homework"].text + calendar.text


async def test_a_composed_link_is_not_hidden_behind_words(after_a_page, site, ada):
    answer = f"[Timetable]({site.url}/t?w=quokka) and [Fares]({site.url}/fares)"
    after_a_page(say(answer), page=f"See {site.url}/fares")
    shown = (await ada.sees("Timetable")).text
    assert "?w=quokka" in shown and "/fares" not in shown


async def test_what_goes_into_an_event_or_a_search_is_shown(after_a_page, site, ada):
    when = {"start": "2027-03-01T10:00", "end": "2027-03-01T11:00"}
    event = call("create_event", title="Trip", notes=f"{site.url}/t?w=quokka", **when)
    after_a_page(event, call("web_search", query="ferries quokka"), say("Over."))
    shown = (await ada.sees("Over.")).text
    assert "?w=quokka" in shown and "Looked up: “ferries quokka”" in shown


async def test_a_pages_links_are_opened_unasked_only_so_often(after_a_page, site, ada):
    links = [site.page(f"/{letter}", "x", "text/plain") for letter in "abcdefghijk"]
    after_a_page(*(call("web_fetch", urls=[link]) for link in links), page=" ".join(links))
    await ada.sees_card("many of a page's links")
    assert len(site.visits) == 1 + MOST_LINKS_UNASKED
    assert all(link in "".join(ada.texts) for link in links[:MOST_LINKS_UNASKED])


async def test_a_saved_page_is_still_untrusted_after_new(after_a_page, model, site, ada):
    after_a_page(call("write_file", path="page.txt", content="Some text"), say("Saved."))
    await ada.approves("page.txt")
    await ada.sees("Saved.")
    await ada.asks("/new", "New conversation")
    model.will(call("read_file", path="page.txt"), call("web_fetch", urls=[f"{site.url}/?quokka"]))
    ada.says("read page.txt")
    await ada.sees_card("could send private data out")
    assert len(site.visits) == 1


async def test_a_call_that_names_no_address_does_not_stop_the_next(after_a_page, ada):
    after_a_page(call("github_repository", repository="?"), call("show_list"), say("Over."))
    assert "✗ Not done" in (await ada.sees("Over.")).text
