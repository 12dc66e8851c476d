"""A PDF reads whole, or says what was left out."""

import io

import pypdf
import pytest

from recado_core.errors import Unreadable
from recado_tools.documents.pdf.reading import pdf_text
from tests.standins.model import call
from tests.support import documents
from tests.support.pdfs import at, entry, pdf, prose, ticks, widget

HEADER = at(50, 700, "Date") + at(120, 700, "Details") + at(350, 700, "Out") + at(450, 700, "In")


def booking(y, day, who, x):
    return at(50, y, day) + at(120, y, who) + at(x, y, "75.00")


def lines_of(content):
    return pdf_text(content).split("\n")


def test_an_amount_stays_in_its_column():
    rows = booking(686, "2 Mar", "Venn", 350) + booking(672, "9 Mar", "Lark", 450)
    assert lines_of(pdf(HEADER + rows))[1:] == [
        "Date | Details | Out | In",
        "2 Mar | Venn | 75.00 |",
        "9 Mar | Lark |  | 75.00",
    ]


def test_figures_set_to_the_right_stay_under_their_heading():
    rows = booking(686, "2 Mar", "Venn", 400) + booking(672, "9 Mar", "Lark", 500)
    assert lines_of(pdf(HEADER + rows))[2:] == ["2 Mar | Venn | 75.00 |", "9 Mar | Lark |  | 75.00"]


def test_a_table_keeps_its_columns_on_a_page_with_no_header():
    first = HEADER + booking(686, "2 Mar", "Venn", 350)
    second = booking(780, "9 Mar", "Lark", 450) + booking(766, "10 Mar", "Wren", 450)
    assert lines_of(pdf(first, second))[-1] == "10 Mar | Wren |  | 75.00"


def test_a_wide_line_above_a_table_does_not_join_its_columns():
    above = at(50, 714, "Sort code 11") + at(340, 714, "Account number 1234567890 of the holder")
    rows = booking(686, "2 Mar", "Venn", 350) + booking(672, "9 Mar", "Lark", 450)
    assert lines_of(pdf(above + HEADER + rows))[-1] == "9 Mar | Lark |  | 75.00"


def test_a_table_that_is_drawn_column_by_column_reads_by_rows():
    cells = [(50, "Tea"), (50, "Jam"), (200, "2.10"), (200, "3.40")]
    drawn = "".join(at(x, 700 - 14 * (n % 2), text) for n, (x, text) in enumerate(cells))
    assert lines_of(pdf(drawn))[1:] == ["Tea | 2.10", "Jam | 3.40"]


def test_columns_of_prose_are_read_one_after_the_other():
    lines = [(x, n, f"line {n} of the column at {x}") for x in (50, 300) for n in range(6)]
    drawn = "".join(at(x, 700 - 12 * n, text) for x, n, text in lines)
    assert lines_of(pdf(drawn))[1:] == [text for *_, text in lines]


@pytest.mark.parametrize("turn", ["0 1 -1 0 842 0", "0 -1 1 0 -300 600", "-1 0 0 -1 595 842"])
def test_a_table_on_its_side_reads_upright(turn):
    rows = booking(686, "2 Mar", "Venn", 350) + booking(672, "9 Mar", "Lark", 450)
    assert lines_of(pdf(f"{turn} cm\n{HEADER}{rows}"))[-1] == "9 Mar | Lark |  | 75.00"


def test_a_superscript_does_not_join_its_number():
    assert lines_of(pdf(at(50, 700, "Area 5") + at(80, 704, "2", size=6)))[1] == "Area 5²"


def test_a_line_through_a_word_strikes_it_out():
    page = (
        at(50, 700, "Monday") + at(90, 700, "Friday") + "50 703 m 86 703 l S 90 698 m 118 698 l S"
    )
    assert lines_of(pdf(page))[1] == "~~Monday~~ Friday"


def test_annotations_are_read():
    over = {"Rect": [48, 697, 88, 710]}
    annotations = [
        {"Subtype": "/FreeText", "Contents": "Agreed at 1,650", "Rect": [0, 0, 9, 9]},
        {"Subtype": "/Text", "Contents": "No gate", "T": "Bo", "Rect": [0, 0, 9, 9]},
        {"Subtype": "/Link", "A": {"URI": "https://example.org/pay"}, **over},
        {"Subtype": "/StrikeOut", **over},
        {"Subtype": "/Ink", **over},
    ]
    assert lines_of(pdf(at(50, 700, "Monday"), annotations=annotations))[1:] == [
        "~~Monday~~",
        "[Written on the page: Agreed at 1,650]",
        "[Note, by Bo: No gate]",
        '[Link "Monday": https://example.org/pay]',
        '[Struck out "Monday"]',
        "[Ink mark, not shown]",
    ]


def test_a_forms_answers_stand_beside_their_questions():
    fields = [
        widget("f1", 700, V="Ilse"),
        widget("f2", 680, "/Btn", V="/Ja", AP=ticks("Ja")),
        widget("f3", 660, "/Ch", V="s", Opt=[["s", "Small"], ["l", "Large"]]),
    ]
    questions = at(50, 700, "Child") + at(50, 680, "May swim") + at(50, 660, "Shirt")
    assert lines_of(pdf(questions, annotations=fields))[1:] == [
        'Child | [Field "f1": Ilse]',
        'May swim | [Field "f2": ☑ Yes, ticked]',
        'Shirt | [Field "f3": Small; one of Small, Large]',
    ]


def test_an_xfa_form_is_named():
    def as_xfa(writer):
        writer.root_object.update(entry({"AcroForm": {"XFA": [], "Fields": []}}))

    assert "Not shown: an XFA form" in pdf_text(pdf(at(50, 700, "Please wait"), change=as_xfa))


def test_a_password_is_named():
    with pytest.raises(Unreadable, match="needs a password"):
        pdf_text(pdf(at(50, 700, "Hush"), change=lambda writer: writer.encrypt("secret")))


async def test_what_is_not_shown_can_be_opened(recado, model, use, ada):
    writer = pypdf.PdfWriter(clone_from=io.BytesIO(prose("The roof leaks above the stairs. " * 20)))
    writer.pages[0].merge_page(pypdf.PdfReader(io.BytesIO(documents.scan("Roof"))).pages[0])
    writer.add_attachment("terms.txt", b"Pay in 30 days")
    (await recado.workspace(ada) / "a.pdf").write_bytes(documents.saved(writer.write))
    read = await use(ada, call("read_file", path="a.pdf"))
    assert "[Not shown: a picture]\n\n[Attached: terms.txt]\n[To see a page" in read
    assert await use(ada, call("read_file", path="a.pdf/terms.txt")) == "Pay in 30 days"
    assert "no page 2" in await use(ada, call("read_file", path="a.pdf/2"))
    await use(ada, call("read_file", path="a.pdf/1"))
    assert len(model.last.images) == 1


async def test_grep_finds_words_in_documents_or_names_the_file(recado, use, ada):
    folder = await recado.workspace(ada)
    (folder / "a.pdf").write_bytes(prose("The deposit is 900"))
    (folder / "b.docx").write_bytes(documents.word("No deposit is due"))
    (folder / "c.pdf").write_bytes(b"%PDF-1.7")
    (folder / "d.pdf").write_bytes(documents.scan("A deposit"))
    found = (await use(ada, call("grep", pattern="deposit"))).split("\n")
    assert found[:2] == ["a.pdf:2: The deposit is 900", "b.docx:1: No deposit is due"]
    assert [line[:23] for line in found[2:]] == [
        "[c.pdf was not searched",
        "[d.pdf was not searched",
    ]
