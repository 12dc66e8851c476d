"""A letter's dates become events. 2026-11-02 is a Monday."""

import io
from datetime import date

import pytest
from PIL import Image

from recado_features.calendar import letters
from tests.standins.model import call, say
from tests.standins.telegram import File
from tests.support import family as people
from tests.web.test_fetch import pdf

pytestmark = [pytest.mark.settings(**people.SETTINGS), pytest.mark.usefixtures("clock")]
TRIP = "The zoo trip is on Thursday 12 November, from 9:00 to 15:00."
PHOTOS = "Photo day is Monday 2 November."
BREAK = "School is closed from 16 to 18 November."
WRONG = "The concert is on Friday 19 November."
LETTER = " ".join([TRIP, PHOTOS, BREAK, WRONG])
DATES = [
    {"title": "Zoo", "start": "2026-11-12T09:00", "end": "2026-11-12T15:00", "quote": TRIP},
    {"title": "Photos", "start": "2026-11-02", "quote": PHOTOS},
    {"title": "No school", "start": "2026-11-16", "end": "2026-11-18", "quote": BREAK},
]
NOVEMBER = call("list_events", start="2026-11-01", end="2026-12-01")


async def sends(family, phone, dates, file=None, **more):
    file = file or File("letter.txt", LETTER.encode())
    family.model.will(
        call("add_dates", source=f"received/{file.name}", dates=dates, **more), say("Used.")
    )
    receipt = await phone.asks("put these in", "Used.", document=file)
    await family.recado.settles()
    return receipt, family.model.last.results[-1]


async def test_all_dates_come_in_one_receipt_that_one_undo_takes_back(family):
    receipt, _ = await sends(family, family.tom, DATES, people=["Leo"])
    wanted = ["Mon 2 Nov", PHOTOS, "Thu 12 Nov 09:00–15:00", TRIP, "Mon 16 Nov – Wed 18 Nov", BREAK]
    assert sorted(wanted, key=receipt.text.index) == wanted
    assert (await family.uses(family.nora, NOVEMBER)).count("for Leo") == 3
    family.tom.presses(receipt, "Undo")
    family.tom.presses(await family.tom.sees_card("Remove the event"), "Undo")
    await family.tom.sees("Undone")
    await family.recado.settles()
    assert "No events" in await family.uses(family.nora, NOVEMBER)


async def test_the_same_letter_from_both_parents_makes_each_event_once(family):
    await sends(family, family.tom, DATES)
    otherwise = [
        one | {"title": f"Class 3: {one['title']}", "quote": one["quote"][4:].partition(" ")[2]}
        for one in DATES
    ]
    receipt, _ = await sends(family, family.nora, otherwise)
    assert receipt.text.count("was there already") == 3
    assert (await family.uses(family.leo, NOVEMBER)).count("\n") == 2


async def test_a_quote_must_be_in_a_pdf(family):
    invented = {"title": "Fee", "start": "2026-11-02", "quote": "Pay on Monday 2 November."}
    _, result = await sends(
        family, family.tom, [DATES[1], invented], File("letter.pdf", pdf(PHOTOS))
    )
    assert "nothing was added" in result and "Pay on Monday" in result
    assert "No events" in await family.uses(family.nora, NOVEMBER)


async def test_a_weekday_that_contradicts_its_date_is_asked_about(family):
    concert = {"title": "Concert", "start": "2026-11-19", "quote": WRONG}
    receipt, result = await sends(family, family.tom, [*DATES, concert])
    assert "Concert is not added" in receipt.text and "2026-11-19 is a Thursday" in result
    assert "Concert" not in await family.uses(family.nora, NOVEMBER)
    await family.uses(
        family.tom, call("add_dates", source="received/letter.txt", dates=[concert], confirmed=True)
    )
    assert "Concert" in await family.uses(family.nora, NOVEMBER)


async def test_a_photos_sentences_are_not_called_checked(family):
    saved = io.BytesIO()
    Image.new("RGB", (60, 60), "white").save(saved, "PNG")
    receipt, _ = await sends(family, family.tom, DATES, File("letter.png", saved.getvalue()))
    assert (
        "3 dates to Household" in receipt.text and "as I read them in the picture" in receipt.text
    )


@pytest.mark.parametrize(
    ("quote", "day", "is_doubted"),
    [
        ("Swimming on Mon 2 and Wed 4 November", 4, False),
        ("Swimming on Monday 2 and Tuesday 4 November", 4, True),
        ("Term ends on 27 November; the sale is on Thursday 12 November.", 27, False),
        ("It is on Thursday at 15:00, on 27 November", 27, True),
        ("It is on Thu, Nov 12th", 12, False),
        ("It is on Fri, Nov 12th", 12, True),
        ("The trip is on 12 November (Friday)", 12, True),
        ("The trip is on 12 November", 13, True),
        ("Bring boots next Thursday at 9:00", 12, False),
        ("Der Ausflug ist am Freitag, den 12.11.2026", 12, True),
        ("La excursión es el jueves 12 de noviembre", 12, False),
        ("Собрание будет в пятницу, 12 ноября", 12, True),
        ("Собрание будет в среду, 11 ноября", 11, False),
    ],
)
def test_a_date_is_checked_against_its_sentence(quote, day, is_doubted):
    assert bool(letters.doubt(quote, date(2026, 11, day), date(2026, 11, day))) == is_doubted


async def test_a_date_that_one_parent_has_settled_is_not_made_again(family):
    concert = {"title": "Concert", "quote": WRONG}
    await sends(family, family.tom, [concert | {"start": "2026-11-20"}], confirmed=True)
    for confirmed in (False, True):
        dates = [concert | {"start": "2026-11-19"}]
        receipt, result = await sends(family, family.nora, dates, confirmed=confirmed)
        assert "Fri 20 Nov" in receipt.text and "1 were there already" in result
    assert (await family.uses(family.leo, NOVEMBER)).count("Concert") == 1


async def test_the_same_letter_for_a_second_child_adds_that_child(family):
    await sends(family, family.tom, DATES[:1], people=["Leo"])
    await sends(family, family.nora, DATES[:1], people=["Tom"])
    [zoo] = (await family.uses(family.leo, NOVEMBER)).splitlines()
    assert "for Leo, Tom" in zoo


async def test_a_letters_date_is_warned_of_a_clash(family):
    dentist = {"start": "2026-11-12T08:30", "end": "2026-11-12T09:30", "people": ["Leo"]}
    await family.uses(
        family.tom, call("create_event", title="Dentist", calendar="household", **dentist)
    )
    await sends(family, family.tom, [DATES[0] | {"end": ""}], people=["Leo"])
    assert "Dentist" in family.tom.texts[-1]


def test_a_quote_is_found_across_lines_but_not_inside_a_number():
    assert letters.holds("The excur-\nsion is on\n12 May.", "the excursion is on 12 May")
    assert not letters.holds("It is on 12 May.", "2 May")
