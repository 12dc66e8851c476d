"""Every kind of file that a phone sends is read, today or the next day."""

import base64
import io
from email.message import EmailMessage

import pypdf
import pytest
from PIL import Image

from recado_core.text.decoding import decode
from recado_features.documents.writers import pdf
from recado_tools.documents import open_documents, saved_items
from recado_tools.documents.pdf import reading as pdfs
from tests.standins.model import call, echo, fail, say
from tests.standins.telegram import File
from tests.support import documents

MAIL = (
    b"From: =?utf-8?q?Jos=C3=A9?= <jose@example.org>\r\nSubject: Rent\r\n"
    b"Content-Type: text/html; charset=iso-8859-1\r\n\r\n<p>Due on <b>ma\xf1ana</b></p>"
)
CALENDAR = (
    b"BEGIN:VCALENDAR\r\nVERSION:2.0\r\nBEGIN:VEVENT\r\nUID:1\r\nSUMMARY:Den\r\n tist\r\n"
    b"DTSTART;TZID=Europe/Madrid:20270114T093000\r\nRRULE:FREQ=YEARLY\r\nEND:VEVENT\r\nEND:VCALENDAR"
)
ROW = (
    '<table:table-row><table:table-cell office:value-type="string"><text:p>{}</text:p>'
    "</table:table-cell><table:table-cell {}><text:p>{}</text:p></table:table-cell></table:table-row>"
)
SHEET = ROW.format("item", 'office:value-type="string"', "eur") + ROW.format(
    "tiles", 'office:value-type="float" office:value="12.5"', "12,5"
)


async def test_documents_of_other_programs(model, use, ada):
    letter = "<text:h>Lease</text:h><text:p>Nine<text:s/><text:span>hundred</text:span></text:p>"
    sheet = f'<table:table table:name="A">{SHEET}</table:table>'
    for name, content, expected in [
        ("a.xls", documents.old_excel([("item", "eur"), ("tiles", 12.5)]), "tiles | 12.5"),
        ("b.ods", documents.open_document("spreadsheet", sheet), "tiles | 12.5"),
        ("c.odt", documents.open_document("text", letter), "# Lease\nNine hundred"),
        ("d.pptx", documents.slides("Plans", "Smile"), "[Slide 1]\nPlans\n[Notes] Smile"),
        ("e.eml", MAIL, "From: José <jose@example.org>\nSubject: Rent\n\nDue on"),
        ("f.ics", CALENDAR, "# Dentist\nStarts: Thursday 2027-01-14 09:30 Europe/Madrid"),
    ]:
        await ada.asks("keep", f"saved as received/{name}", document=File(name, content))
        assert "cannot read" not in model.last.said
        assert expected in await use(ada, call("read_file", path=f"received/{name}"))
    await ada.asks("sum it", "You said", document=File("g.csv", b"shop;eur\nA;1,5\n"))
    assert "g(shop TEXT, eur REAL)\n  A | 1.5" in model.last.said
    both = {"paths": ["received/a.xls", "received/b.ods"], "sql": "SELECT a.eur + b.eur FROM a, b"}
    assert (await use(ada, call("query_sql", **both))).endswith("\n25")


def test_only_an_events_end_is_the_day_after_the_last():
    saved = (
        b"BEGIN:VCALENDAR\nBEGIN:VTODO\nSUMMARY:Passport\nDUE;VALUE=DATE:20270115\nEND:VTODO\n"
        b"BEGIN:VEVENT\nSUMMARY:Trip\nDTSTART;VALUE=DATE:20270201\nDTEND;VALUE=DATE:20270203\n"
        b"END:VEVENT\nEND:VCALENDAR\n"
    )
    assert saved_items.calendar_text(saved) == (
        "# Passport\nDue: Friday 2027-01-15 (a whole day)\n\n"
        "# Trip\nStarts: Monday 2027-02-01 (a whole day)\n"
        "Ends: Wednesday 2027-02-03 (the day after the last)"
    )


async def test_a_photo_is_seen_again_days_later(recado, model, use, ada):
    await ada.asks("my receipt", "You said", document=File("IMG_1.HEIC", documents.heic()))
    assert len(model.last.images) == 1
    await ada.asks("/new")
    for kept in (recado.settings.files_dir / "images").iterdir():
        kept.unlink()  # as `outgoing.prune` does after two days
    await use(ada, call("list_files") + call("read_file", path="received/IMG_1.HEIC"))
    [seen] = model.last.images
    assert Image.open(io.BytesIO(seen)).getpixel((9, 9))[2] > 240
    assert [m["role"] for m in model.last.messages[-3:]] == ["tool", "tool", "user"]


async def test_a_scan_is_shown_four_pages_at_a_time(model, use, ada):
    await ada.asks("a bill", "You said", document=File("bill.pdf", documents.scan(*"123456")))
    first = await use(ada, call("read_file", path="received/bill.pdf"))
    assert len(model.last.images) == 4 and "[Page 5" not in first
    await ada.asks("/new")
    offset = int(first.rpartition("offset=")[2].strip("]"))
    rest = await use(ada, call("read_file", path="received/bill.pdf", offset=offset))
    assert len(model.last.images) == 2 and rest.startswith("[Page 5, a scan]")


def test_a_scan_under_a_printed_header_is_still_a_scan():
    header = b"Printed on 28/12/2026 from the customer portal of the water company, page 1 of 1"
    printed = base64.b64decode(pdf(header, title=""))
    writer = pypdf.PdfWriter(clone_from=io.BytesIO(printed))
    writer.pages[0].merge_page(pypdf.PdfReader(io.BytesIO(documents.scan("84.20 EUR"))).pages[0])
    writer.write(both := io.BytesIO())
    assert pdfs.read(both.getvalue())["text"].startswith("[Page 1, a scan]\nPrinted")
    assert pdfs.read(printed)["text"].startswith("[Page 1]\nPrinted")


async def test_the_attachment_of_a_saved_mail(use, ada):
    mail = EmailMessage()
    mail["From"], mail["Subject"] = "bills@example.org", "Your bill"
    mail.set_content("It is attached.")
    mail.add_attachment(b"Due: 84.20", "text", "plain", filename="bill.txt")
    await ada.asks("keep", "You said", document=File("m.eml", mail.as_bytes()))
    assert "To read one" in await use(ada, call("read_file", path="received/m.eml"))
    assert await use(ada, call("read_file", path="received/m.eml/bill.txt")) == "Due: 84.20"
    assert "no attachment" in await use(ada, call("read_file", path="received/m.eml/other.txt"))


def test_a_footnote_and_equal_cells_in_an_open_document():
    note = "<text:note-citation>1</text:note-citation><text:note-body><text:p>Net</text:p>"
    body = f"<text:p>Rent: 900<text:note>{note}</text:note-body></text:note>, monthly</text:p>"
    row = ROW.format("Bo", 'table:number-columns-repeated="2"', "15")
    content = documents.open_document("text", f"{body}<table:table>{row}</table:table>")
    assert (
        open_documents.open_document_text(content)
        == "Rent: 900 [Note 1: Net], monthly\nBo | 15 | 15"
    )


async def test_a_scan_goes_to_ocr_when_no_model_sees(recado, model, ada):
    bill = documents.scan("Water bill\nAmount due: 84.20 EUR")
    (await recado.workspace(ada) / "bill.pdf").write_bytes(bill)
    refusal = fail(404, "No endpoints found that support image input")
    model.will(call("read_file", path="bill.pdf"))
    model.script = lambda request: refusal if request.images else say("Read.")
    await ada.asks("how much?", "Read.")
    assert "84.20" in model.last.said and "OCR" in model.last.said
    model.script = echo
    await ada.asks("thanks", "You said: thanks")


@pytest.mark.parametrize(
    ("encoding", "text"),
    [
        ("cp1251", "товар;цена\nхлеб;50\nмолоко;80\nсыр;300\n"),
        ("cp1250", "towar;cena\nmąka;5\nśmietana;8\nżółty ser;30\n"),
        ("cp1252", "artículo;precio\nazúcar;5\npiña;8\njamón ibérico;30\n"),
        ("cp1253", "προϊόν;τιμή\nψωμί;5\nγάλα;8\nτυρί;30\n"),
        ("cp1256", "المنتج;السعر\nخبز;5\nحليب;8\nجبن;30\n"),
        ("cp932", "商品,値段\nパン,50\n牛乳,80\nチーズ,300\n"),
        ("gb18030", "商品,价格\n面包,50\n牛奶,80\n奶酪,300\n"),
        ("utf-16-le", "item,price\nbread,50\n"),
        ("utf-8-sig", "item,price\ncafé,50\n"),
    ],
)
def test_text_in_any_code_page(encoding, text):
    assert decode(text.encode(encoding)) == text
