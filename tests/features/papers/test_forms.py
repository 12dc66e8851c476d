"""Filling in a PDF form."""

import base64
import io

import pypdf
import pytest
from PIL import Image

from recado_core.errors import Unreadable
from recado_features.papers.forms.filling import fill
from recado_tools.documents import pictures
from recado_tools.documents.pdf.reading import pdf_text
from tests.standins.model import call
from tests.standins.telegram import File
from tests.support.pdfs import at, pdf, prose, ticks, widget

SHIRT = {"T": "shirt", "FT": "/Btn", "Ff": 1 << 15}
FORM = pdf(
    at(50, 700, "Child"),
    annotations=[
        widget("child", 700),
        widget("allergies", 680, TU="Known allergies"),
        widget("swim", 660, "/Btn", width=15, AP=ticks("Ja")),
        widget("week", 640, "/Ch", Opt=[["1", "First"], ["2", "Second"]]),
        widget("zip", 620, MaxLen=5, Ff=1 << 24),
        widget("office", 600, Ff=1),
        widget("", 580, Parent=SHIRT, width=15, AP=ticks("S")),
        widget("", 580, Parent=SHIRT, x=300, width=15, AP=ticks("L")),
    ],
)


def filled(form=FORM, **values):
    return base64.b64decode(fill(form, values=values)["pdf"])


def ink(jpeg, y, x=200, width=150):
    """The dark pixels in a box of a page's picture."""
    page = Image.open(io.BytesIO(jpeg)).convert("L")
    box = [round(edge * page.height / 842) for edge in (x, 830 - y, x + width, 845 - y)]
    return sum(page.crop(box).histogram()[:128])


def drawn(content):
    return base64.b64decode(pictures.pdf_pages(content, numbers=[1])[0])


async def test_a_filled_form_arrives_with_a_picture_to_check(recado, use, ada):
    await ada.asks("fill it in", "You said", document=File("camp.pdf", FORM))
    values = {"child": "Ilse", "swim": True, "week": "second", "shirt": "L"}
    said = await use(ada, call("fill_form", path="received/camp.pdf", values=values))
    assert said.endswith('still empty: "allergies" (text; Known allergies), "zip" (text)')
    await recado.settles()
    form, page = (message.file for message in ada.messages if message.file)
    assert form.name == "camp (filled in).pdf"
    stored = pypdf.PdfReader(io.BytesIO(form.content)).get_fields()
    assert [stored[name]["/V"] for name in ("child", "swim", "week")] == ["Ilse", "/Ja", "2"]
    assert ink(page.content, 700) and ink(page.content, 660) and not ink(page.content, 680)
    assert ink(page.content, 580, x=300) and not ink(page.content, 580, width=15)
    assert (await recado.workspace(ada) / "received/camp.pdf").read_bytes() == FORM


def test_an_answer_in_another_script_is_drawn():
    content = filled(child="Жанна 東京")
    assert "Жанна 東京" in pdf_text(content)
    look = pypdf.PdfReader(io.BytesIO(content)).pages[0]["/Annots"][0].get_object()["/AP"]["/N"]
    assert len(look["/Resources"]["/Font"]) == 2
    assert ink(drawn(content), 700)


def test_a_long_answer_is_made_to_fit():
    page = drawn(filled(child="i" * 70 + " " * 30 + "MMMM"))
    assert ink(page, 700, x=335, width=15) and not ink(page, 700, x=352)


def test_a_second_filling_keeps_the_first_ones_answers():
    text = pdf_text(filled(filled(child="Ilse", swim=True), swim=False, zip="08001"))
    assert all(answer in text for answer in ('"child": Ilse', '"swim": ☐', '"zip": 08001'))


@pytest.mark.parametrize(
    ("values", "reason"),
    [
        ({"name": "Ilse"}, r'"name" is no field. Its fields are:\n"child"'),
        ({"swim": "perhaps"}, "takes true or false"),
        ({"week": "Third"}, 'no option "Third"'),
        ({"shirt": "XL"}, "one of: S, L"),
        ({"zip": "123456"}, "5 characters at most"),
        ({"office": "x"}, "read-only"),
    ],
)
def test_an_answer_that_does_not_fit_its_field_is_refused(values, reason):
    with pytest.raises(Unreadable, match=reason):
        filled(**{"child": "Ilse", **values})


async def test_a_pdf_with_no_fields_says_so(recado, use, ada):
    (await recado.workspace(ada) / "flat.pdf").write_bytes(prose("Name: ______"))
    said = await use(ada, call("fill_form", path="flat.pdf", values={"Name": "Ilse"}))
    assert "it has no form fields" in said
    assert not any(message.file for message in ada.messages)
