import base64
import datetime
import io

import docx
import openpyxl
import pypdf
import pytest

from recado_features.documents import writers
from tests.standins.model import call
from tests.support.documents import picture, text_of_pdf

MARKDOWN = """# Packing

Take **boots** for #read("document.typ") $5 <b>, Привет 東京 ![a map](map.png)

1. Socks
   - wool
2. [Tickets](https://example.org/t)

| Day | Cost |
|---|---|
| Monday | 40 |
"""


async def test_a_pdf_a_word_file_and_a_workbook(recado, use, bea):
    title = "../A March weekend: Porto?"
    for kind in ("pdf", "docx"):
        said = await use(bea, call("make_document", title=title, markdown=MARKDOWN, kind=kind))
        assert "pictures were left out" in said and "map.png does not exist" in said
    rows = [["what", "eur", "when"], ["=1+1", 2.5, "2026-01-31"], ["007", 3, "#N/A"]]
    said = await use(bea, call("make_workbook", title="Costs", sheets={"a/b": rows}))
    await recado.settles()
    pdf, word, book = (message.file for message in bea.messages if message.file)
    assert [pdf.name, word.name] == ["A March weekend Porto.pdf", "A March weekend Porto.docx"]
    assert (await recado.workspace(bea) / said.rpartition("saved as ")[2][:-1]).exists()

    document = docx.Document(io.BytesIO(word.content))
    assert document.tables[0].cell(1, 0).text == "Monday"
    for text in (text_of_pdf(pdf.content), " ".join(p.text for p in document.paragraphs)):
        assert 'Take boots for #read("document.typ") $5 <b>, Привет 東京 a map' in text
        assert "1. Socks" in text and "wool" in text and "2. Tickets" in text
    assert "Monday 40" in text_of_pdf(pdf.content)

    sheet = openpyxl.load_workbook(io.BytesIO(book.content))["a b"]
    assert [(cell.value, cell.data_type) for row in sheet["A2:C3"] for cell in row] == [
        *(("=1+1", "s"), (2.5, "n"), (datetime.datetime(2026, 1, 31), "d")),  # noqa: DTZ001
        *(("007", "s"), (3, "n"), ("#N/A", "s")),
    ]


def test_what_models_write_for_a_chat_reads_well_on_paper():
    written = "## 🛒 Shop\n- [x] 🥛 Milk ✅\n- [ ] Eggs ❌\n\n| Day |\n|--:|\n| Wine<br>Boat |"
    made = base64.b64decode(writers.pdf(written.encode(), title=""))
    assert text_of_pdf(made).startswith("Shop • ☑ Milk ✓ • ☐ Eggs ✗ Day Wine Boat")
    assert b"LastResort" not in made


@pytest.mark.parametrize(
    ("written", "expected"),
    [
        ("2*3*4 = 24 and *so* 2**3**2", "2*3*4 = 24 and so 2**3**2"),
        ("| a | b |\n|---|---|\n| 1 | 2 | extra |", "a b 1 2 extra"),
        ("a | b\n--- | ---\n1 | 2 | extra", "a b 1 2 extra"),
        ("Sources:\n\n[1]: https://example.org/a", "Sources: [1]: https://example.org/a"),
    ],
)
def test_nothing_that_was_written_is_dropped(written, expected):
    assert text_of_pdf(base64.b64decode(writers.pdf(written.encode(), title=""))).startswith(
        expected
    )


async def test_a_document_holds_a_photo_and_a_chart(recado, use, bea):
    (await recado.workspace(bea) / "roof.jpg").write_bytes(picture())
    chart = {"kind": "bar", "title": "Rent (May)", "labels": ["a"], "series": {"eur": [1]}}
    assert "made-charts/Rent (May).png" in await use(bea, call("make_chart", **chart, send=False))
    markdown = (
        "![Roof](roof.jpg)\n\n| x |\n|---|\n| ![](made-charts/Rent (May).png) |\n\n![Far](../x.png)"
    )
    for kind in ("pdf", "docx"):
        said = await use(bea, call("make_document", title="Report", markdown=markdown, kind=kind))
        assert "out of reach" in said and "roof.jpg" not in said
    await recado.settles()
    pdf, word = (message.file.content for message in bea.messages if message.file)
    assert len(pypdf.PdfReader(io.BytesIO(pdf)).pages[0].images) == 2
    assert len(docx.Document(io.BytesIO(word)).inline_shapes) == 2
