"""What counts as a page's words, and as the same figure."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from recado_features.research.citing import figures, quotes
from recado_features.research.citing.findings import Finding
from recado_features.research.citing.numbering import Numbering, Verdict, claims_in

PAGE = """# Fares

The **adult** fare is [1,250 euros](https://x.org/a_(b)) — it’s “unsafe” to swim.
[Page 3]
The ofﬁce is inter-
national, and cools to -5 degrees. It weighs 15.50 kg, or 10² units.

| Room | 1 | 50 |

Билет стоит 300 рублей. 大人の運賃は１２００円です。سعر التذكرة ٣٠ دينارا"""


@pytest.mark.parametrize(
    "quote",
    [
        'the adult  fare is 1,250 euros - it\'s "unsafe"',
        "The **adult** fare is [1,250 euros](https://x.org/a_(b))",
        "The office is international",
        "weighs 15.50kg",
        "БИЛЕТ стоит 300 рублей",
        "運賃は1200円",
        "سعر التذكرة ٣٠ دينارا",
    ],
)
def test_an_honest_quote_is_found(quote):
    assert quotes.find(quote, PAGE) is not None


@pytest.mark.parametrize(
    "quote",
    [
        "The adult fare is 1,350 euros",
        "250 euros",
        "fare is 1",
        "It weighs 15",
        "It weighs 15.",
        "5 degrees",
        "safe to swim",
        "102 units",
        "Room 150",
        "The adult fare … to swim",
        "運賃は120",
        "** **",
    ],
)
def test_a_changed_or_clipped_quote_is_not(quote):
    assert quotes.find(quote, PAGE) is None


@pytest.mark.parametrize(
    ("claim", "quote", "missing"),
    [
        ("It costs €1250", "1.250,00 euros", []),
        ("It is 3.5 km, or three stops", "3,5 km (3 stops)", []),
        ("It opens on 3 April 2027 at 9", "Opens 2027-04-03, 09:00", []),
        ("It may open on April 3", "abre el 3 de abril", []),
        ("It costs 30 dinars", "٣٠ دينارا", []),
        ("It closes at 9 pm", "Open until 21:00", []),
        ("It is open 7-9.30 p.m.", "19:00 bis 21:30 Uhr", []),
        ("It closes at 21:00", "until 9pm", []),
        ("It closes at 9", "until 9 pm", []),
        ("It closes at 9 am", "Open until 21:00", ["9"]),
        ("It costs 15", "1.5 euros", ["15"]),
        ("It costs 25", "250 euros", ["25"]),
        ("It costs $40", "40 euros", ["$"]),
        ("It opens on 3 May", "Opens 3 April", ["May"]),
        ("It closes in March", "It closes in winter", ["March"]),
        ("It is shut on Monday", "Shut on Tuesday", ["Monday"]),
        ("It has five rooms", "four rooms", ["five"]),
        ("It cost 2 billion", "2 million", ["billion"]),
        ("It falls to 5", "falls to -5", ["5"]),
    ],
)
def test_figures_and_dates(claim, quote, missing):
    assert figures.missing(claim, quote) == missing


def finding(claim, url="https://a.org/x"):
    return Finding(url=url, asked_as=url, title="", date="", quote=claim, claim=claim)


ALPHA, BRAVO = finding("The Alpha costs 700 euros"), finding("The Bravo costs 900 euros")


def test_a_link_alone_supports_nothing():
    numbering = Numbering([ALPHA], Verdict(frozenset()))
    assert numbering.apply("It is free [[1]](https://a.org/x)") == "It is free (https://a.org/x)†"


@pytest.mark.parametrize(
    ("written", "shown"),
    [
        ("The Alpha is 700 euros [A]. It is nice.", "The Alpha is 700 euros (1). It is nice."),
        ("It is 700 euros. [A] The Bravo is 950 [B].", "It is 700 euros. (1) The Bravo is 950†."),
        ("At 700 [A], it is under your 800.", "At 700 (1), it is under your 800.†"),
        (
            "The Alpha costs 700 euros, says https://a.org/x",
            "The Alpha costs 700 euros, says https://a.org/x (1)",
        ),
        (
            "The Alpha costs 700 euros: https://b.org/x",
            "The Alpha costs 700 euros: https://b.org/x †",
        ),
        ("Not dear: the Alpha costs 700 euros [A].", "Not dear: the Alpha costs 700 euros (1)."),
        ("It is free [1]. It flies [#abcdef].", "It is free†. It flies†."),
        ("| Alpha | 700 [A] | 2 kg |", "| Alpha | 700 (1) | 2 kg† |"),
        ("| Alpha | 700 | [A] |", "| Alpha | 700 | (1) |"),
        ("1. Good\n```\nx[1] = 5\n```", "1. Good\n```\nx[1] = 5\n```"),
    ],
)
def test_only_a_claim_that_is_borne_out_gets_a_number(written, shown):
    marked = written.replace("[A]", f"[#{ALPHA.id}]").replace("[B]", f"[#{BRAVO.id}]")
    verdict = Verdict(frozenset(claims_in([marked], [ALPHA, BRAVO])))
    assert (
        Numbering([ALPHA, BRAVO], verdict).apply(marked).replace(f"[\\[1\\]]({ALPHA.link})", "(1)")
        == shown
    )


def test_a_claim_that_was_not_judged_supported_gets_no_number():
    written = f"The Alpha does not cost 700 euros [#{ALPHA.id}]."
    assert Numbering([ALPHA], Verdict()).apply(written) == "The Alpha does not cost 700 euros†."


@given(st.integers(0, 10**7), st.integers(0, 10**7), st.sampled_from(["{}", "{:,}", "{}.50"]))
def test_a_changed_figure_never_passes(real, changed, form):
    page, claim = (f"It costs {form.format(figure)}" for figure in (real, changed))
    assert (quotes.find(claim, page) is not None) == (real == changed)
    assert (not figures.missing(claim, page)) == (real == changed)
