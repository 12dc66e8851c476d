"""Word files, slides and workbooks read whole, or say what was left out."""

import io
import zipfile

import docx
import openpyxl
import pptx
import pytest
import xlwt
from openpyxl.comments import Comment
from pptx.chart.data import CategoryChartData
from pptx.enum.chart import XL_CHART_TYPE

from recado_core.errors import Unreadable
from recado_tools.documents import loading, sql
from recado_tools.documents.excel import formats
from recado_tools.documents.excel.reading import notes_on, sheets, workbook_text
from recado_tools.documents.kinds import kind_of
from recado_tools.documents.open_documents import open_document_text
from recado_tools.documents.slides import slides_text
from recado_tools.documents.word.reading import word_text
from tests.support.documents import open_document, picture, saved

SPACES = (
    'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main" '
    'xmlns:m="http://schemas.openxmlformats.org/officeDocument/2006/math"'
)


def word(body, **parts):
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        for name, xml in {"document": f"<w:body>{body}</w:body>", **parts}.items():
            archive.writestr(f"word/{name}.xml", f"<w:{name} {SPACES}>{xml}</w:{name}>")
    return word_text(packed.getvalue())


def run(text, look=""):
    return f'<w:r><w:rPr>{look}</w:rPr><w:t xml:space="preserve">{text}</w:t></w:r>'


def math(name, **parts):
    inner = (f"<m:{part}><m:r><m:t>{text}</m:t></m:r></m:{part}>" for part, text in parts.items())
    return f"<m:oMath><m:{name}>{''.join(inner)}</m:{name}></m:oMath>"


@pytest.mark.parametrize(
    ("paragraph", "expected"),
    [
        (run("Monday", "<w:strike/>") + run(" Friday"), "~~Monday~~ Friday"),
        (run("Monday", "<w:dstrike/>"), "~~Monday~~"),
        (run("Monday", '<w:strike w:val="0"/>'), "Monday"),
        (run("5") + run("2", '<w:vertAlign w:val="superscript"/>'), "5²"),
        (run("H") + run("2", '<w:vertAlign w:val="subscript"/>') + run("O"), "H₂O"),
        (math("f", num=3, den=4), "3/4"),
        (run("1") + math("f", num=3, den=4), "1 3/4"),
        (math("f", num="a+b", den=2), "(a+b)/2"),
        (math("sSup", e="x", sup=10), "x¹⁰"),
        (math("rad", e=16), "√(16)"),
        (
            f"<w:del><w:r><w:delText>900</w:delText></w:r></w:del><w:ins>{run(950)}</w:ins>",
            "[deleted: ~~900~~]950",
        ),
        (f'<w:fldSimple w:instr="DATE">{run("3 May")}</w:fldSimple>', "3 May"),
        (run("Rent") + "<w:novelty/>", "Rent\n[Not shown: a part marked w:novelty]"),
    ],
)
def test_a_paragraph_keeps_its_meaning(paragraph, expected):
    assert word(f"<w:p>{paragraph}</w:p>") == expected


def test_notes_and_comments_follow_the_text():
    references = (
        '<w:r><w:footnoteReference w:id="2"/></w:r><w:r><w:commentReference w:id="1"/></w:r>'
    )
    text = word(
        f"<w:p>{run('Rent: 950')}{references}</w:p>",
        footnotes=f'<w:footnote w:id="2"><w:p>{run("Heating is extra")}</w:p></w:footnote>',
        comments=f'<w:comment w:id="1" w:author="Bo" w:initials="B2"><w:p>{run("Ask for 900")}</w:p>'
        "</w:comment>",
    )
    assert text.split("\n") == [
        "Rent: 950 [Note 1] [Comment 1]",
        "[Note 1: Heating is extra]",
        "[Comment 1: (Bo) Ask for 900]",
    ]


def test_clauses_have_their_own_numbers():
    levels = "".join(
        f'<w:lvl w:ilvl="{depth}"><w:start w:val="{start}"/><w:numFmt w:val="{form}"/>'
        f'<w:lvlText w:val="{text}"/></w:lvl>'
        for depth, (start, form, text) in enumerate(
            [(6, "decimal", "%1."), (1, "lowerLetter", "%1(%2)"), (4, "upperRoman", "%3")]
        )
    )
    numbering = (
        f'<w:abstractNum w:abstractNumId="0">{levels}</w:abstractNum>'
        '<w:num w:numId="1"><w:abstractNumId w:val="0"/></w:num>'
    )
    clauses = (
        f'<w:p><w:pPr><w:numPr><w:ilvl w:val="{depth}"/><w:numId w:val="1"/></w:numPr></w:pPr>'
        f"{run('x')}</w:p>"
        for depth in (0, 1, 1, 2, 0, 1)
    )
    labels = word("".join(clauses), numbering=numbering).replace(" x", "").split("\n")
    assert labels == ["6.", "6(a)", "6(b)", "IV", "7.", "7(a)"]


def test_pages_are_numbered_as_word_last_laid_them_out():
    second = "<w:r><w:lastRenderedPageBreak/><w:t>Notice</w:t></w:r>"
    assert word(f"<w:p>{run('Rent')}</w:p><w:p>{second}</w:p>") == "[Page 1]\nRent\n[Page 2] Notice"


def test_what_surrounds_a_word_files_text_is_read():
    document = docx.Document()
    document.sections[0].footer.paragraphs[0].text = "Draft only"
    document.add_paragraph("Keys", "List Number")
    document.add_picture(io.BytesIO(picture()))
    table = document.add_table(2, 3)
    table.cell(0, 0).merge(table.cell(1, 1)).text = "Both"
    table.cell(0, 2).text, table.cell(1, 2).text = "4", "5"
    assert word_text(saved(document.save)).split("\n") == [
        "1. Keys",
        "[Not shown: the picture image1.jpg]",
        "Both |  | 4",
        " |  | 5",
        "[Page footer]",
        "Draft only",
    ]


def test_a_slide_keeps_its_strikes_links_and_charts():
    slide = (deck := pptx.Presentation()).slides.add_slide(deck.slide_layouts[5])
    words = slide.shapes.title.text_frame.paragraphs[0].add_run()
    words.text, words.hyperlink.address = "Old plan", "https://example.org/p"
    words.font._element.set("strike", "sngStrike")
    figures = CategoryChartData()
    figures.categories = ["May", "June"]
    figures.add_series("Rent", [900, 950])
    slide.shapes.add_chart(XL_CHART_TYPE.LINE, 0, 0, 9, 9, figures)
    slide.shapes.add_picture(io.BytesIO(picture()), 0, 0)
    lines = slides_text(saved(deck.save)).split("\n")
    assert lines[1:5] == [
        "~~Old plan~~ (https://example.org/p)",
        "[Chart]",
        " | May | June",
        "Rent | 900 | 950",
    ]
    assert lines[5].startswith("[Not shown: the picture image1.jpg")


def test_an_open_document_keeps_its_numbers_and_styles():
    body = (
        '<text:list-style text:name="L"><text:list-level-style-number text:level="1" '
        'text:num-format="a" text:num-suffix=")" text:start-value="3"/></text:list-style>'
        '<text:style text:name="S"><text:text-properties text:text-line-through-style="solid"/></text:style>'
        '<text:style text:name="U"><text:text-properties text:text-position="super 58%"/></text:style>'
        '<text:list text:style-name="L"><text:list-item><text:p><text:span text:style-name="S">4</text:span>'
        ' 5<text:span text:style-name="U">2</text:span><office:annotation><text:p>Sure?</text:p>'
        "</office:annotation></text:p></text:list-item></text:list>"
    )
    assert open_document_text(open_document("text", body)) == "c) ~~4~~ 5² [Comment: Sure?]"


def test_a_locked_office_file_asks_for_its_password():
    with pytest.raises(Unreadable, match="needs a password"):
        kind_of(b"\xd0\xcf\x11\xe0" + "EncryptedPackage".encode("utf-16-le"), "a.docx")


@pytest.mark.parametrize(
    ("value", "code", "expected"),
    [
        (0.045, "0.0%", "4.5%"),
        (240, '"$"#,##0.00', "$240.00"),
        (240, '#,##0.00\\ "€"', "240.00 €"),
        (-1240.5, "[$£-809]#,##0.00;[Red]\\(#,##0.00\\)", "-£1,240.50"),
        (1240, '_("$"* #,##0_);_("$"* \\(#,##0\\)', "$1,240"),
        (8001, "00000", "08001"),
        (2.345, '0.00" kg"', "2.35 kg (exactly 2.345)"),
        (0.75, "# ?/?", "0.75"),
        (1200, "General", "1200"),
    ],
)
def test_a_number_is_shown_in_its_format(value, code, expected):
    assert formats.shown(value, code) == expected


def trip():
    sheet = (book := openpyxl.Workbook()).active
    rows = [("item", "cost"), ("Tax", 0.045), ("Hotel", 240), ("Car", "#DIV/0!"), ("Bus", "=B3*2")]
    for row in rows:
        sheet.append([None, *row])
    sheet["C2"].number_format, sheet["C3"].number_format = "0.0%", '"$"0.00'
    sheet["B3"].comment, sheet["B3"].font = (
        Comment("Booked", "Bo"),
        openpyxl.styles.Font(strike=True),
    )
    sheet.row_dimensions[2].hidden = True
    return saved(book.save)


def test_a_workbook_shows_its_formats_faults_and_comments():
    assert workbook_text(trip()).split("\n")[2:] == [
        "Tax | 4.5% [hidden row]",
        "~~Hotel~~ [Comment: Booked] | $240.00",
        "Car | [the error #DIV/0!]",
        "Bus | [the formula =B3*2, with no saved value]",
    ]


def test_a_query_is_told_of_the_cells_that_a_sum_leaves_out(tmp_path):
    loading.load(trip(), is_workbook=True, decimal=None, into=(kept := str(tmp_path / "kept")))
    source = sql.TableSource(path="/trip.xlsx", loaded=kept)
    text = sql.query(b"", sources=[source], sql="SELECT sum(cost) FROM trip", limit=60)["text"]
    assert "C4 has the error #DIV/0!, C5 has the formula =B3*2" in text
    assert "column C mixes units: $ %" in text


def test_a_large_workbooks_errors_are_counted():
    [sheet] = sheets(trip(), details_up_to=0)
    notes = " ".join(notes_on(sheet))
    assert "1 cells that hold an error" in notes and "1 formulas with no saved value" in notes
    assert "column C mixes units" in notes


def test_an_old_workbook_shows_its_formats():
    (book := xlwt.Workbook()).add_sheet("A").write(0, 0, 0.045, xlwt.easyxf(num_format_str="0.0%"))
    assert workbook_text(saved(book.save)).split("\n")[1] == "4.5%"
