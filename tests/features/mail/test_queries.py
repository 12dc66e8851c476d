"""A query is understood or refused."""

from datetime import UTC, datetime

import pytest

from recado_features.mail import queries
from recado_features.mail.queries import Joined, Not, Words
from recado_tools.tool import ToolError

NOW = datetime(2026, 3, 10, tzinfo=UTC)


@pytest.mark.parametrize(
    ("written", "parts"),
    [
        ("a b OR c", (Words("a"), Joined("or", (Words("b"), Words("c"))))),
        ('From: bo AND -"big sale"', (Words("bo", "from"), Not(Words("big sale")))),
        ("Re: lunch 12:30", (Words("Re:"), Words("lunch"), Words("12:30"))),
        ("https://a.test/x e-mail", (Words("https://a.test/x"), Words("e-mail"))),
        ("to:(a b)", (Joined("and", (Words("a", "to"), Words("b", "to"))),)),
    ],
)
def test_a_query_is_understood(written, parts):
    assert queries.parse(written, NOW).condition.parts == parts


@pytest.mark.parametrize(
    "written",
    [
        *("is:important", "category:promotions", "larger:5M", "filename:pdf", "has:drive"),
        *("a OR", "OR a", "(a", "a)", "-in:inbox", "in:inbox OR in:sent", "a OR in:sent"),
        *("after:monday", "newer_than:7", "before:0001-01-01", "???", "a" * 501),
    ],
)
def test_a_query_that_is_not_understood_is_refused(written):
    with pytest.raises(ToolError):
        queries.parse(written, NOW)
