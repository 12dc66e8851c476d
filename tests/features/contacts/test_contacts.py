"""Contacts: from a server, from a file, and from sent mail."""

import pytest
from aiohttp import web

from recado_features.contacts import cards, directory
from recado_features.mail import judging
from tests.standins.dav import Baikal, ICloud, Nextcloud
from tests.standins.model import call, say
from tests.standins.telegram import File
from tests.support import calendar_server
from tests.support.calendar_server import card
from tests.support.connections import calendar_settings
from tests.support.mail_servers import SENT, letter
from tests.support.phone import GROUP

SAM = card("Sam Ortiz", "TEL;TYPE=CELL:+34 600 111 222", "BDAY:1984-10-23")


def finding(name):
    return call("find_contact", name=name)


async def sends(phone, *contacts):
    await phone.asks(
        "my contacts", "You said", document=File("all.vcf", "\n".join(contacts).encode())
    )


@pytest.mark.parametrize("product", [ICloud, Nextcloud, Baikal])
async def test_a_calendars_server_gives_its_contacts(recado, use, ada, product):
    async with product() as server:
        server.knows(SAM)
        await recado.restart(**calendar_settings(server))
        assert "+34 600 111 222 (cell)" in await use(ada, finding("sam"))


async def test_a_change_on_the_server_is_seen_at_once(calendar, use, ada):
    calendar.knows(SAM)
    assert await use(ada, finding("jose")) == "No one matches."
    calendar.knows(card("José Luis", "EMAIL:jl@b.test"))
    assert await use(ada, finding("jose")) == "José Luis · jl@b.test"


async def test_a_server_with_only_contacts_can_be_connected(recado, calendar, use, bea):
    calendar.knows(SAM)
    calendar.ask("DELETE")
    await recado.restart(fetch_allow=f"127.0.0.1:{calendar.server.port}")
    login = f"{calendar.server.url} {calendar.user} {calendar_server.PASSWORD}"
    await bea.asks(f"/connect {login}", "Your contacts at")
    assert "Sam Ortiz" in await use(bea, finding("600111222"))


async def test_a_server_that_fails_is_not_taken_for_no_match(recado, use, ada):
    async def broken(request):
        return web.Response(status=503)

    async with Nextcloud() as server:
        server.trouble["REPORT"] = broken
        await recado.restart(**calendar_settings(server))
        assert "were not read: the server does not answer" in await use(ada, finding("sam"))


async def test_two_martas_get_a_question(calendar, mailbox, use, ada):
    marta = card("Marta Ruiz", "EMAIL:marta@ruiz.test")
    calendar.knows(marta, card("Martín Sol", "EMAIL:ms@b.test"))
    await sends(ada, marta)
    mailbox.gets(letter("Hi", To="marta@ruiz.test, mg@work.test"), folder=SENT)
    mailbox.gets(letter("Hi", sender="Marta Gil <mg@work.test>"))
    mailbox.gets(letter("Prize", sender="Marta Ruiz <stranger@far.test>"))
    assert (await use(ada, finding("Marta"))).splitlines() == [
        "Marta Ruiz · marta@ruiz.test",
        "Marta Gil · mg@work.test · from sent mail",
        "2 match. Unless the person has said which, ask. Do not choose.",
    ]


async def test_a_name_without_its_accent_is_found_in_older_mail(mailbox, use, ada, monkeypatch):
    monkeypatch.setattr(judging, "LATEST", 2)
    mailbox.gets(letter("Hi", To="Inés Peña <ip@work.test>"), folder=SENT)
    mailbox.gets(*(letter("Hi", To="bo@club.test") for _ in range(3)), folder=SENT)
    assert await use(ada, finding("Ines")) == "Inés Peña · ip@work.test · from sent mail"


@pytest.mark.settings(allow=f"telegram:1002,telegram:{GROUP}")
async def test_no_one_else_reaches_them(model, calendar, use, ada, bea):
    calendar.knows(SAM)
    await sends(ada, SAM)
    assert "no contacts here" in await use(bea, finding("sam"))
    model.will(finding("sam"), say("Not here."))
    await ada.in_group().mentions("Sam's number?", "Not here.")
    assert "only in private" in model.last.results[-1]


async def test_birthdays_are_in_the_brief(clock, recado, model, calendar, ada):
    calendar.knows(SAM, card("Nora", "BDAY:--1024"), card("Leo", "BDAY:2015-10-25"))
    brief = await ada.asks("/today", "Birthdays")
    assert "Today: Sam Ortiz (42)\nTomorrow: Nora" in brief.text and "Leo" not in brief.text
    assert not model.requests


async def test_two_thousand_contacts_add_nothing_to_a_prompt(recado, model, use, ada):
    async def prompt():
        await ada.asks("/new", "New conversation")
        await ada.asks("hi", "You said")
        return len(model.last.text()), model.last.tools

    async with Nextcloud() as server:
        await recado.restart(**calendar_settings(server))
        before = await prompt()
        server.knows(*(card(f"Person {n}", f"EMAIL:p{n}@b.test") for n in range(2000)))
        assert "p1999@b.test" in await use(ada, finding("Person 1999"))
        assert await prompt() == before


@pytest.mark.parametrize(
    "typed", ["lukasz", "oneill", "O’Neill", "Sondergard", "mueller", "Müller"]
)
def test_a_name_is_found_as_a_plain_keyboard_types_it(typed):
    assert directory.matches(
        cards.of_an_address("Łukasz O'Neill Søndergård Müller", "a@b.test"), typed
    )
    assert not directory.matches(cards.of_an_address("Luke Neil Miller", "a@b.test"), typed)


def test_cards_are_read_as_phones_write_them():
    android = (
        "BEGIN:VCARD\r\nVERSION:2.1\r\n"
        "N;CHARSET=UTF-8;ENCODING=QUOTED-PRINTABLE:Mu=C3=B1oz;Jos=\r\n=C3=A9;;;\r\n"
        "TEL;CELL:600 1\r\nPHOTO;ENCODING=BASE64;JPEG:AAAA\r\n BBBB\r\n\r\nEND:VCARD"
    )
    apple = card(
        "Ana", "item1.EMAIL;type=WORK:Ana@B.test", "BDAY;X-APPLE-OMIT-YEAR=1604:1604-02-29"
    )
    book = cards.read("\r\n".join([android, "BEGIN:VCARD\r\nFN:Cut", apple]).encode())
    jose, ana = book["cards"]
    assert (jose["name"], jose["phones"]) == ("José Muñoz", {"600 1": "cell"})
    assert (ana["emails"], ana["birthday"], book["unreadable"]) == (
        {"ana@b.test": "work"},
        "02-29",
        1,
    )
