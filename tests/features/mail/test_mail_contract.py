"""What must hold on every mail server."""

import re
import time
from datetime import UTC, datetime

import pytest

from recado_features.mail import judging
from tests.standins.imap import Exchange, Gmail, Yahoo
from tests.standins.model import Reply, call, say
from tests.support.connections import ids_in
from tests.support.mail_servers import letter

pytestmark = pytest.mark.settings(max_messages_per_minute=999)


@pytest.fixture(params=["Dovecot", Gmail, Exchange, Yahoo])
def mailbox(request, dovecot):
    if request.param == "Dovecot":
        yield dovecot.mailbox("ada")
    else:
        with request.param() as server:
            yield server


@pytest.fixture
def subjects(use, ada):
    """Search, and give the subjects that are found, in the order of the alphabet."""

    async def subjects(query):
        result = await use(ada, call("search_mail", query=query))
        assert result.startswith(("Matches", "No mail matches")), result
        return sorted(re.findall(r"(?m)^\[.* · (.*)$", result))

    return subjects


async def test_each_mail_is_shown_where_it_is(mailbox, subjects, use, ada):
    mailbox.gets(letter("Kept"), letter("Filed"))
    mailbox.gets(letter("Gone", sender=mailbox.address, To="bo@club.test"), folder=mailbox.sent)
    await use(ada, call("draft_mail", to=["bo@club.test"], subject="Unsure", body="Perhaps."))
    filed = ids_in(await use(ada, call("search_mail", query="filed")))
    await use(ada, call("archive_mail", ids=filed))
    listed = await use(ada, call("search_mail"))
    assert sorted(re.findall(r"in (\w+) · (\w+)\n", listed)) == [
        ("archive", "Filed"),
        ("inbox", "Kept"),
        ("sent", "Gone"),
    ]
    assert len(ids_in(listed)) == 3 and listed.count("sent to") == 1
    draft = await use(ada, call("search_mail", query="in:drafts"))
    assert "a draft, not sent" in draft and "sent to" not in draft
    assert await subjects("in:archive") == ["Filed"]


async def test_every_kind_of_query_finds_what_is_there(mailbox, subjects):
    form = letter("Form", "Sign it.", "office@elmparkschool.test")
    form.add_attachment(b"%PDF", "application", "pdf", filename="form.pdf")
    mailbox.gets(form, letter("Padres", "La reunión es el lunes", "a@b.test"))
    mailbox.gets(letter("Счёт", "Оплата", "c@d.test", time.time() - 9 * 86_400), flags=r"\Seen")
    mailbox.gets(letter("Mine", "lunes", mailbox.address), folder=mailbox.sent, flags=r"\Seen")
    for query, found in {
        "reunión": ["Padres"],
        "оплата OR sign": ["Form", "Счёт"],
        "lunes -reunión": ["Mine"],
        "from:school": ["Form"],
        "in:inbox lunes": ["Padres"],
        "is:unread": ["Form", "Padres"],
        "newer_than:7d -from:me": ["Form", "Padres"],
        "(has:attachment is:unread) OR older_than:1w": ["Form", "Счёт"],
        "reunión sign": [],
    }.items():
        assert await subjects(query) == found, query


async def test_days_are_the_persons(recado, mailbox, subjects):
    await recado.restart(timezone="America/Los_Angeles")
    mailbox.gets(letter("Late", at=datetime(2026, 3, 10, 0, 54, tzinfo=UTC).timestamp()))
    assert await subjects("after:2026-03-09 before:2026-03-10") == ["Late"]
    assert await subjects("after:2026-03-10 OR before:2026-03-09") == []


async def test_a_thread_is_whole_from_its_first_mail(mailbox, use, ada):
    def reply(number, subject, sender):
        earlier = [f"<{n}@test>" for n in range(number)]
        links = {"In_Reply_To": earlier[-1], "References": " ".join(earlier)}
        return letter(
            subject, f"Part {number}.", sender, now + number, Message_ID=f"<{number}@test>", **links
        )

    now = time.time() - 100
    mailbox.gets(letter("Excursión", "Part 0.", at=now, Message_ID="<0@test>"))
    mailbox.gets(reply(1, "Re: Excursión", mailbox.address), folder=mailbox.sent)
    mailbox.gets(*(reply(n, "Re: Excursión", "n@school.test") for n in range(2, 14)))
    mailbox.gets(reply(14, "The bus", "n@school.test"), letter("Excursión", "Another year's."))
    [first] = ids_in(await use(ada, call("search_mail", query='"Part 0"')))
    thread = await use(ada, call("read_mail", id=first, thread=True))
    assert re.findall(r"Part (\d+)", thread) == [str(n) for n in range(15)]
    assert "Another" not in thread


async def test_sixty_unread_mails_are_triaged_with_none_missed(recado, model, mailbox, ada):
    """Each page is archived before the next is asked for, and many mails share their second."""
    now, seen = time.time(), []
    mailbox.gets(*(letter(f"Note {n}", at=now - n // 7) for n in range(60)))

    def next_step(request):
        [found] = (result for result in request.results[-2:] if result.startswith("Matches"))
        seen.extend(re.findall(r"Note (\d+)", found))
        pages = re.findall(r'page="(.*)"', found)
        calls = [("archive_mail", {"ids": ids_in(found)})]
        return Reply(calls=calls + [("search_mail", {"unread": True, "page": p}) for p in pages])

    model.will(call("search_mail", unread=True), *[next_step] * 3, say("All sixty."))
    await ada.asks("go through my unread mail", "All sixty.")
    assert model.requests[1].results[-1].startswith("Matches in the inbox: 60.")
    assert sorted(map(int, seen)) == list(range(60)) and not mailbox.holds()
    assert len(model.requests) == 5


@pytest.mark.parametrize("rest", ["-boiler", "museo", "-has:attachment"])
async def test_a_name_without_its_accent_is_found_beside_other_terms(use, mailbox, ada, rest):
    mailbox.gets(letter("Excursión", "Vamos al museo", "Colegio Peñalara <office@colegio.test>"))
    mailbox.gets(letter("The boiler", "Broken", "Colegio Peñalara <office@colegio.test>"))
    found = await use(ada, call("search_mail", query=f"from:penalara subject:excursion {rest}"))
    assert "Excursión" in found and "boiler" not in found


async def test_a_word_is_found_however_it_is_spelt_and_wherever_it_is(mailbox, subjects, use, ada):
    mailbox.gets(letter("Mudanza", "El camión llega a las ocho"), letter("Plain", "La reunion"))
    mailbox.gets(letter("Filed", "Herr Müller kommt", "Zoë <z@b.test>"))
    filed = ids_in(await use(ada, call("search_mail", query="filed")))
    await use(ada, call("archive_mail", ids=filed))
    for query, found in {
        "camion": ["Mudanza"],
        "reunión": ["Plain"],
        "muller from:zoe": ["Filed"],
        "camion -ocho": [],
    }.items():
        assert await subjects(query) == found, query
    assert await use(ada, call("search_mail", query="furgoneta")) == "No mail matches."


async def test_a_plain_match_does_not_hide_one_with_accents(mailbox, subjects):
    mailbox.gets(letter("Hogar", "Su póliza vence"), letter("Oferta", "Una poliza de vida"))
    mailbox.gets(letter("Hej", "Von Jürgen", "Søren Łukasiewicz <s@b.test>"))
    assert await subjects("poliza") == ["Hogar", "Oferta"]
    assert await subjects("from:soren lukasiewicz juergen") == ["Hej"]


async def test_a_miss_among_more_mail_than_is_read_says_so(mailbox, use, ada, monkeypatch):
    monkeypatch.setattr(judging, "_REREAD", 5)
    long_ago = time.time() - 90 * 86_400
    mailbox.gets(letter("Mudanza", "El camión llega", "info@portes.test", long_ago))
    mailbox.gets(*(letter("Other") for _ in range(8)))
    missed = await use(ada, call("search_mail", query="camion"))
    assert "in what was searched" in missed and "4 older mails" in missed
    mailbox.gets(letter("Oferta", "Un camion"))
    assert "older mails" in await use(ada, call("search_mail", query="camion"))
    for query in ("camión", "camion older_than:1m", "camion from:info@portes.test"):
        assert "Mudanza" in await use(ada, call("search_mail", query=query)), query
    nothing = await use(ada, call("search_mail", query="from:nobody@portes.test"))
    assert nothing == "No mail matches."


async def test_a_watch_matches_parts_of_words_with_any_accent(clock, recado, use, mailbox, ada):
    await use(ada, call("watch_mail", name="School", queries=["from:school", "reunión"]))
    mailbox.gets(letter("Trip", sender="office@elmparkschool.test"))
    mailbox.gets(letter("Sale", sender="a@b.test"), letter("Lunes", "Hay REUNIÓN", "c@d.test"))
    await clock.passes(300, recado)
    told = await ada.sees("Trip")
    assert "Lunes" in told.text and "Sale" not in told.text


async def test_undoing_a_rule_brings_back_what_it_archived(clock, recado, model, use, mailbox, ada):
    await use(ada, call("add_mail_rule", name="Offers", queries=["from:shop"]))
    receipt, calls = await ada.sees("from now on I archive"), len(model.requests)
    mailbox.gets(letter("Sale", sender="news@megashop.test"), letter("Trip"))
    await clock.passes(300, recado)
    assert [one["Subject"] for one in mailbox.holds()] == ["Trip"]
    ada.presses(receipt, "Undo")
    ada.presses(await ada.sees_card("back in the inbox"), "Undo")
    await ada.sees("Undone")
    await recado.settles()
    assert len(mailbox.holds()) == 2
    mailbox.gets(letter("Another sale", sender="news@megashop.test"))
    await clock.passes(300, recado)
    assert len(mailbox.holds()) == 3 and len(model.requests) == calls


async def test_a_refused_password_is_named(recado, use, ada):
    await recado.restart(mail_password="made-up-old-one")
    assert "refused the password" in await use(ada, call("search_mail"))
