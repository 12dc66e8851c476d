"""Amounts and dates as banks write them, and the stray cells among them."""

import pytest

from recado_tools.documents import tables
from tests.files.test_data import ask


def column(*cells, name="value"):
    table = tables.from_rows([("who", name), *(("x", cell) for cell in cells)], None)
    return [row[1] for row in table.rows], " ".join(table.notes)


@pytest.mark.parametrize(
    ("written", "amount"),
    [
        ("+ £1,100.00", 1100),
        ("-£5.20", -5.2),
        ("–12,50", -12.5),
        ("1 200,50 ₽", 1200.5),
        ("1 200,50 руб.", 1200.5),
        ("kr 1.200,50", 1200.5),
        ("Rs. 1,23,456.00", 123456),
        ("CHF 1'200.50", 1200.5),
        ("A$12.50", 12.5),
        ("12.50 SEK", 12.5),
        ("R$ 1.200,50", 1200.5),
        ("12,50 S", -12.5),
        ("12,50 H", 12.5),
        ("12,50 D", -12.5),
        ("DR 12.50", -12.5),
        ("12.50+", 12.5),
        ("12,-", 12),
        ("-0000012,50", -12.5),
        ("▲1,200円", -1200),
        ("١٢٫٥٠", 12.5),
    ],
)
def test_an_amount_is_a_number(written, amount):
    assert column(written, written)[0] == [amount, amount]


@pytest.mark.parametrize(
    ("written", "date"),
    [
        ("2026.03.14.", "2026-03-14"),
        ("14. 3. 2026", "2026-03-14"),
        ("2026年3月14日", "2026-03-14"),
        ("14MAR2026", "2026-03-14"),
        ("Sat, 14 Mar 2026", "2026-03-14"),
        ("14 марта 2026 г.", "2026-03-14"),
        ("3/14/2026 2:30 PM", "2026-03-14 14:30:00"),
        ("14.03.2026, 09:05", "2026-03-14 09:05:00"),
        ("2026-03-14 12:34:56 +0000", "2026-03-14 12:34:56+00:00"),
        ("20260314", "2026-03-14"),
    ],
)
def test_a_date_is_one_that_sql_takes(written, date):
    assert column(written, written, name="date")[0] == [date, date]


def test_a_year_of_two_digits_is_not_put_far_in_the_future():
    values, notes = column("14/03/55", "20/01/19")
    assert values == ["1955-03-14", "2019-01-20"]
    assert "'14/03/55' was read as 1955-03-14" in notes


@pytest.mark.parametrize("pending", [1, 5])
@pytest.mark.parametrize("march", ["date LIKE '2026-03%'", "date >= '2026-03-01'"])
def test_a_stray_word_leaves_the_dates_dates(pending, march):
    rows = "Pending,20.00\n" * pending + "27/03/2026,12.40\n14/03/2026,8.75\n26/02/2026,64.15\n"
    answer = ask(f"Date,Amount\n{rows}", f"SELECT sum(amount) FROM sales WHERE {march}")
    assert answer.split("\n")[1] == "21.15"
    assert "'Pending'" in answer and f"leaves out {pending} row" in answer


@pytest.mark.parametrize("stray", ["12 or so", "007", "N/A", "#REF!"])
def test_a_value_that_a_sum_leaves_out_is_reported(stray):
    answer = ask(f"a,b\nx,1.50\ny,{stray}\nz,2.50\n", "SELECT sum(b), avg(b), max(b) FROM sales")
    assert answer.split("\n")[1] == "4 | 2 | 2.5"
    assert f"{stray!r}. That is NULL, so any sum of it leaves out 1 row" in answer


def test_a_stray_text_can_still_be_queried():
    answer = ask("a,b\nx,1\ny,soon\nz,2\n", "SELECT a FROM sales WHERE b_text = 'soon'")
    assert answer.split("\n")[1] == "y"


@pytest.mark.parametrize("cells", [("08001", "24001", "28004", "41001"), ("Tea", "Jam", "7")])
def test_codes_and_words_stay_text(cells):
    assert column(*cells) == (list(cells), "")
