"""Replies, unsubscribing, awaited answers and kept attachments."""

import re

import pytest

from tests.features.calendar.asking import approved
from tests.standins.model import call
from tests.support.clock import at
from tests.support.connections import ids_in
from tests.support.mail_servers import SENT, letter

MADRID = "Europe/Madrid"
TOM = "Tom <tom@build.test>"


async def found(use, phone, query=""):
    return ids_in(await use(phone, call("search_mail", query=query)))


async def test_a_reply_goes_to_the_reply_to_with_its_headers_intact(model, mailbox, smtp, use, ada):
    long_id, subject = f"<{'a' * 70}@mail.test>", "Показания счётчиков за декабрь по квартире"
    head = f"From: noreply@water.test\nReply-To: help@water.test\nMessage-ID: {long_id}\n\nHello"
    mailbox.gets(head.encode())
    [asked] = await found(use, ada)
    reply = call("send_mail", to=["noreply@water.test"], subject=subject, body="x", reply_to=asked)
    await approved(model, ada, reply, "asks for replies to go to help@water.test")
    [sent] = smtp.taken
    assert (sent.recipients, sent["Subject"]) == (["help@water.test"], subject)
    assert dict(sent.raw_items())["In-Reply-To"] == long_id


async def test_a_nudge_does_not_mark_ones_own_mail_as_answered(model, mailbox, smtp, use, ada):
    mailbox.gets(letter("Invoice", sender=mailbox.address, To=TOM), folder=SENT)
    [invoice] = await found(use, ada)
    nudge = call("send_mail", to=[], subject="", body="Any news?", reply_to=invoice)
    await approved(model, ada, nudge, "Send this mail to tom@build.test")
    assert "answered" not in await use(ada, call("search_mail"))


async def test_unsubscribing_takes_one_tap_for_several_lists(
    recado, model, mailbox, smtp, site, use, ada
):
    def listed(sender, way, more=""):
        return f"From: {sender}\nList-Unsubscribe: {way}\n{more}\nBuy".encode()

    await recado.restart(fetch_allow=site.endpoint)
    url, page = site.page("/out", "Done", "text/plain"), site.page("/page", "Sure?", "text/plain")
    one_click = "List-Unsubscribe-Post: List-Unsubscribe=One-Click\n"
    mailbox.gets(*[listed("a@shop.test", f"<mailto:x@shop.test>, <{url}>", one_click)] * 2)
    mailbox.gets(listed("b@club.test", "<mailto:leave@club.test?subject=Out%0D%0ABcc:%20e@f.test>"))
    mailbox.gets(listed("c@gym.test", f"<{page}>"), letter("Hello"))
    leaving = call("unsubscribe", ids=await found(use, ada))
    assert (await approved(model, ada, leaving, "leave@club.test")).count("I have asked") == 2
    assert page in model.last.results[-1] and "names no way" in model.last.results[-1]
    assert "asked already" in await use(ada, leaving)
    assert [(visit.method, visit.path) for visit in site.visits] == [("POST", "/out")]
    assert [(one.recipients, one["Bcc"]) for one in smtp.taken] == [(["leave@club.test"], None)]


async def test_an_unsubscribe_link_passes_the_address_filter(
    recado, model, mailbox, site, use, ada
):
    await recado.restart(fetch_allow="")
    heads = f"List-Unsubscribe: <{site.url}/out>\nList-Unsubscribe-Post: List-Unsubscribe=One-Click"
    mailbox.gets(f"From: a@shop.test\n{heads}\n\nBuy".encode())
    leaving = call("unsubscribe", ids=await found(use, ada))
    assert "private address" in await approved(model, ada, leaving, "Unsubscribe from")
    assert not site.visits


@pytest.mark.parametrize("answers", [True, False])
async def test_a_missing_answer_is_reported_when_it_is_due(
    clock, recado, model, mailbox, use, ada, answers
):
    sent = at("2026-10-22 10:00", MADRID)
    quote = letter("Quote", sender=mailbox.address, at=sent, To=TOM, Message_ID="<quote@test>")
    mailbox.gets(quote, folder=SENT)
    await use(ada, call("expect_answer", address="tom@build.test", by="2026-10-23"))
    calls, reply = len(model.requests), {"sender": TOM, "In_Reply_To": "<quote@test>"}
    mailbox.gets(letter("Away", at=sent + 60, Auto_Submitted="auto-replied", **reply))
    mailbox.gets(letter("Party", sender=TOM, at=sent + 120))
    if answers:
        mailbox.gets(letter("Here it is", at=sent + 180, **reply), folder="Papelera")
    await clock.reaches(at("2026-10-23 18:00", MADRID), recado)
    missing = "⏳ tom@build.test has not answered “Quote”.\nAnother mail did come: Tom: Party"
    assert ada.texts[1:] == ([] if answers else [missing]) and len(model.requests) == calls


async def test_a_rule_leaves_a_mail_until_a_watch_has_seen_it(clock, recado, mailbox, use, ada):
    await use(ada, call("add_mail_rule", name="School", queries=["from:school"]))
    await use(ada, call("watch_mail", name="Trips", queries=["trip"]))
    mailbox.gets(letter("Trip"))
    await clock.passes(300, recado)
    await clock.passes(300, recado)
    assert "Nuria Vidal: Trip" in ada.texts[-1] and not mailbox.holds()


async def test_a_kept_attachment_replaces_no_other_file(recado, mailbox, use, ada):
    for content in (b"first", b"second"):
        (bill := letter("Bill")).add_attachment(content, "text", "plain", filename="../bill.txt")
        mailbox.gets(bill)
    second, first = await found(use, ada)
    for one in (first, second, first):
        await use(ada, call("keep_attachment", id=one, name=".._bill.txt"))
    kept = (await recado.workspace(ada) / "received").iterdir()
    assert {file.name: file.read_text() for file in kept} == {
        "_bill.txt": "first",
        "_bill-2.txt": "second",
    }


async def test_a_lists_mail_can_be_in_the_brief(recado, mailbox, ada):
    listed = {"List_Unsubscribe": "<mailto:out@lists.test>", "List_Id": "<all.lists.test>"}
    mailbox.gets(letter("Trip", "Is Leo coming?", **listed))
    mailbox.gets(letter("Sale", "Shoes.", "Shop <hi@shop.test>", **listed))
    brief = await ada.asks("/today", "Nuria Vidal: Trip")
    assert "Sale" not in brief.text


async def test_a_preview_reaches_past_pages_of_styles(mailbox, use, ada):
    styled = letter("News")
    styled.set_content(f"<style>{'p{color:red} ' * 3000}</style><p>No class today", "html")
    mailbox.gets(styled)
    assert "No class today" in await use(ada, call("search_mail"))


@pytest.mark.parametrize("link", [{"References": "<quote@test>"}, {}])
async def test_an_answer_from_another_address_is_named(clock, recado, mailbox, use, ada, link):
    sent = at("2026-10-22 10:00", MADRID)
    quote = letter("Quote", sender=mailbox.address, at=sent, To=TOM, Message_ID="<quote@test>")
    mailbox.gets(quote, folder=SENT)
    await use(ada, call("expect_answer", address="tom@build.test", by="2026-10-23"))
    mailbox.gets(letter("Re: Quote", "", "Lea <lea@build.test>", sent + 60, **link))
    await clock.reaches(at("2026-10-23 18:00", MADRID), recado)
    assert re.search("another address: Lea: Re: Quote .lea@", ada.texts[-1])
