"""PDF files with text at exact places, annotations and form fields."""

import textwrap

import pypdf
from pypdf.generic import (
    ArrayObject,
    DecodedStreamObject,
    DictionaryObject,
    FloatObject,
    NameObject,
    NumberObject,
    TextStringObject,
)

from tests.support.documents import saved

HELVETICA = {
    "Type": "/Font",
    "Subtype": "/Type1",
    "BaseFont": "/Helvetica",
    "Encoding": "/WinAnsiEncoding",
}


def at(x, y, text, size=10):
    """The instructions that draw a text."""
    return f"BT /F1 {size} Tf {x} {y} Td <{text.encode('cp1252').hex()}> Tj ET\n"


def entry(value):
    """Python's data as a PDF's. A text that starts with a slash is a name."""
    match value:
        case pypdf.generic.PdfObject():
            return value
        case dict():
            return DictionaryObject({NameObject(f"/{k}"): entry(v) for k, v in value.items()})
        case list():
            return ArrayObject(map(entry, value))
        case str():
            return NameObject(value) if value.startswith("/") else TextStringObject(value)
    return NumberObject(value) if isinstance(value, int) else FloatObject(value)


def widget(name, y, kind="/Tx", *, x=200, width=150, **more):
    named = {"T": name, "FT": kind} if name else {}
    return {"Subtype": "/Widget", "Rect": [x, y - 3, x + width, y + 12], "F": 4, **named, **more}


def ticks(state):
    return {"N": {state: {}, "Off": {}}}


def pdf(*pages, annotations=(), change=lambda writer: None):
    """Each page is its drawing instructions. The annotations are on the first."""
    writer = pypdf.PdfWriter()
    for instructions in pages:
        page, content = writer.add_blank_page(595, 842), DecodedStreamObject()
        content.set_data(instructions.encode())
        page.replace_contents(content)
        page[NameObject("/Resources")] = entry({"Font": {"F1": HELVETICA}})
    added = [writer.add_annotation(0, entry(annotation)) for annotation in annotations]
    if fields := [one.indirect_reference for one in added if one["/Subtype"] == "/Widget"]:
        writer.root_object[NameObject("/AcroForm")] = entry({"Fields": fields})
    change(writer)
    return saved(writer.write)


def prose(*pages):
    """Each page is a text, which is wrapped."""
    wrapped = (enumerate(textwrap.wrap(text, 95)) for text in pages)
    return pdf(*("".join(at(50, 780 - 14 * n, line) for n, line in lines) for lines in wrapped))
