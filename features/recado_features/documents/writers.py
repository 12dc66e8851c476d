"""A PDF, a Word file or a workbook. Each function gives its file in base64."""

import base64
import datetime
import io
import json
import re
import shutil
import tempfile
from pathlib import Path
from typing import Any

from recado_features.documents import fonts, outline
from recado_features.documents.outline import Node

Pictures = dict[str, str]  # JPEG files in base64, by the paths that the Markdown names

_LIST_STYLES = {"bullet_list": "List Bullet", "ordered_list": "List Paragraph"}
_EMPHASES = {"strong": "bold", "em": "italic", "s": "strike"}
_WIDEST_COLUMN = 60
_MM_A_PIXEL, _WIDEST_PICTURE_MM, _TALLEST_PICTURE_MM = 0.2, 140, 170
_PLAIN_SIGNS = str.maketrans("✅👍❌❎👎🚫⛔⭐❗❓", "✓✓✗✗✗✗✗★!?")


def pdf(
    markdown: bytes, *, title: str, pictures: Pictures | None = None, for_phone: bool = False
) -> str:
    import typst

    document = {
        "title": title,
        "tree": outline.of(text := _without_emoji(markdown.decode())),
        "fonts": fonts.FAMILIES,
        "for_phone": for_phone,
        "leftwards": outline.runs_leftwards(re.sub(r"https?://\S+", "", text)),
    }
    with tempfile.TemporaryDirectory() as folder:  # all that Typst can read
        places = {}
        for number, (path, jpeg) in enumerate((pictures or {}).items()):
            Path(folder, f"{number}.jpg").write_bytes(content := base64.b64decode(jpeg))
            places[path] = {"file": f"{number}.jpg", "millimetres": _millimetres(content)}
        made = typst.compile(
            shutil.copy(Path(__file__).with_name("document.typ"), folder),
            font_paths=list(map(str, fonts.folders())),
            sys_inputs={"document": json.dumps({**document, "pictures": places})},
        )
    assert isinstance(made, bytes)
    return base64.b64encode(made).decode()


def _millimetres(jpeg: bytes) -> float:
    """Choose a picture's width on paper."""
    from PIL import Image

    width, height = Image.open(io.BytesIO(jpeg)).size
    return width * min(_MM_A_PIXEL, _WIDEST_PICTURE_MM / width, _TALLEST_PICTURE_MM / height)


def _without_emoji(text: str) -> str:
    """Take the emoji out of a text.

    No font that comes with Recado has them. Those that say yes or no become plain signs.
    """
    import regex

    emoji = r"(?:\p{Emoji_Presentation}|[\U0001f300-\U0001faff])[\ufe0f\u200d\u2640\u2642]*"
    return regex.sub(rf"(?:{emoji})+(?: (?=\w))?|\ufe0f", "", text.translate(_PLAIN_SIGNS))


def word(markdown: bytes, *, title: str, pictures: Pictures) -> str:
    import docx
    from docx.shared import Mm

    document = docx.Document()
    document.sections[0].page_width, document.sections[0].page_height = Mm(210), Mm(297)
    document.core_properties.title = outline.storable(title)[:200]
    document.core_properties.author = document.core_properties.comments = ""
    _blocks(document, _with_pictures(outline.of(markdown.decode()), pictures)["children"])
    return _saved(document)


def _with_pictures(node: Node, pictures: Pictures) -> Node:
    """Put each picture's content in place of its path."""
    children = [_with_pictures(child, pictures) for child in node["children"]]
    return {**node, "picture": pictures.get(node["picture"], ""), "children": children}


def _blocks(document: Any, nodes: list[Node], style: str | None = None, depth: int = 0) -> None:
    from docx.shared import Pt

    for node in nodes:
        kind, children = node["kind"], node["children"]
        if kind == "heading":
            _runs(document.add_heading(level=node["number"]), children)
        elif kind == "paragraph":
            _runs(document.add_paragraph(style=style), children)
        elif kind in ("fence", "code_block"):
            document.add_paragraph().add_run(node["text"].rstrip()).font.name = "Consolas"
        elif kind == "table":
            table = document.add_table(0, len(children[0]["children"]), "Table Grid")
            for number, row in enumerate(children):
                for cell, given in zip(table.add_row().cells, row["children"], strict=True):
                    emphases = () if number else ("bold",)
                    _runs(cell.paragraphs[0], given["children"], emphases, 0.9 * cell.width.mm)
        elif kind in _LIST_STYLES:
            for number, item in enumerate(children, node["number"]):
                first = document.add_paragraph(style=_LIST_STYLES[kind])
                first.paragraph_format.left_indent = Pt(18 * (depth + 1))
                # Word's own numbers would run on from one list to the next.
                first.add_run(f"{number}. " if kind == "ordered_list" else "")
                parts = item["children"]
                leads = bool(parts) and parts[0]["kind"] == "paragraph"
                _runs(first, parts[:leads])
                _blocks(document, parts[leads:], "List Continue", depth + 1)
        else:
            _blocks(document, children, "Quote" if kind == "blockquote" else style, depth)


def _runs(
    paragraph: Any,
    nodes: list[Node],
    emphases: tuple[str, ...] = (),
    room: float = _WIDEST_PICTURE_MM,
) -> None:
    """Write a paragraph's text and pictures. `room` is its width, in millimetres."""
    from docx.shared import Mm

    for node in nodes:
        if node["picture"]:
            jpeg = base64.b64decode(node["picture"])
            paragraph.add_run().add_picture(io.BytesIO(jpeg), Mm(min(_millimetres(jpeg), room)))
            paragraph.add_run("\n" if node["children"] else "")  # its caption follows
        if node["children"]:
            own = (_EMPHASES[node["kind"]],) if node["kind"] in _EMPHASES else ()
            _runs(paragraph, node["children"], emphases + own, room)
            if node["link"] and node["link"] != node["children"][0]["text"]:
                paragraph.add_run(f" ({node['link']})")
            continue
        run = paragraph.add_run("\n" if node["kind"].endswith("break") else node["text"])
        for emphasis in emphases:
            setattr(run.font, emphasis, True)


def workbook(sheets: bytes) -> str:
    """Write a workbook. `sheets` is JSON: each name's rows, of which the first is the header."""
    import openpyxl
    from openpyxl.styles import Alignment, Font

    book: Any = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in json.loads(sheets).items():
        title = re.sub(r"[\\/*?:\[\]]", " ", outline.storable(name))[:29].strip("' ")
        sheet = book.create_sheet(title or None)
        for line, row in enumerate(rows, 1):
            for place, value in enumerate(row, 1):
                cell = sheet.cell(line, place, _typed(value))
                if isinstance(cell.value, str):
                    cell.data_type = "s"  # or "=…" would be a formula, and "#N/A" an error
                    cell.quotePrefix = cell.value.startswith(("=", "+", "-", "@"))
                    if len(cell.value) > _WIDEST_COLUMN or "\n" in cell.value:
                        cell.alignment = Alignment(wrap_text=True, vertical="top")
                cell.font = Font(name="Calibri", size=11, bold=line == 1)
                column = sheet.column_dimensions[cell.column_letter]
                column.width = min(max(column.width, len(str(value)) + 2), _WIDEST_COLUMN)
        sheet.freeze_panes = "A2"
    return _saved(book)


def _typed(value: object) -> object:
    if not isinstance(value, str):
        return value
    if re.fullmatch(r"(19|20)\d\d-\d\d-\d\d", value):
        try:
            return datetime.date.fromisoformat(value)
        except ValueError:
            return value  # it only looks like a date
    return outline.storable(value)


def _saved(document: Any) -> str:
    document.save(saved := io.BytesIO())
    return base64.b64encode(saved.getvalue()).decode()
