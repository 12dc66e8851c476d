"""Drawing answers into a form's boxes.

A form's own fonts seldom go beyond Western Europe, and viewers cut a long answer short. So each
answer is set in our fonts, at a size that fits.
"""

import io
import json
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from recado_features.documents import fonts
from recado_tools.documents.pdf.fields import OFF, FormField, Widget, entry_of, inherited, written

_USUAL_POINTS = 11
_COMB = 1 << 24  # a flag: each letter has a cell of its own
_TURNS = {90: (0, 1, -1, 0), 180: (-1, 0, 0, -1), 270: (0, -1, 1, 0)}


def draw(writer: Any, boxes: Sequence[tuple[FormField, Widget]]) -> None:
    """Give each box the look of its field's answer, or of a tick if it takes one."""
    import pypdf
    import typst
    from pypdf.generic import DictionaryObject, NameObject

    if not boxes:
        return
    answers = {"fonts": fonts.FAMILIES, "answers": [_answer(*box) for box in boxes]}
    made = typst.compile(
        str(Path(__file__).with_name("answers.typ")),
        font_paths=list(map(str, fonts.folders())),
        sys_inputs={"answers": json.dumps(answers)},
    )
    assert isinstance(made, bytes)
    for (field, widget), page in zip(boxes, pypdf.PdfReader(io.BytesIO(made)).pages, strict=True):
        look = _as_look(writer, page, _turn(widget))
        if field.takes_ticks:
            look = DictionaryObject({NameObject(f"/{widget.state}"): look})
        widget.entry[NameObject("/AP")] = DictionaryObject({NameObject("/N"): look})


def has_tick(widget: Widget) -> bool:
    """Say whether a box comes with a drawing of its own tick."""
    looks = entry_of(entry_of(widget.entry, "/AP") or {}, "/N") or {}
    return any(hasattr(looks[state], "get_data") for state in looks if state != f"/{OFF}")


def _answer(field: FormField, widget: Widget) -> dict[str, Any]:
    width, height = widget.box.right - widget.box.left, widget.box.height
    if _turn(widget) in (90, 270):
        width, height = height, width
    font = re.search(r"(\d*\.?\d+)\s+Tf", written(inherited(widget.entry, "/DA")))
    frame = entry_of(widget.entry, "/MK") or {}
    is_comb = int(inherited(widget.entry, "/Ff") or 0) & _COMB
    return {
        "text": "✓" if field.takes_ticks else field.answer,
        "width": max(width, 1),
        "height": max(height, 1),
        "size": (float(font[1]) if font else 0) or _USUAL_POINTS,
        "side": 1 if field.takes_ticks else int(inherited(widget.entry, "/Q") or 0),
        "many_lines": field.has_many_lines,
        "cells": int(field.longest or 0) if is_comb else 0,
        "border": [*map(float, entry_of(frame, "/BC") or ())],
        "background": [*map(float, entry_of(frame, "/BG") or ())],
    }


def _turn(widget: Widget) -> int:
    return int(entry_of(entry_of(widget.entry, "/MK") or {}, "/R") or 0) % 360


def _as_look(writer: Any, page: Any, degrees: int) -> Any:
    """Copy a page into a PDF as a drawing that a box can show, and give a reference to it."""
    from pypdf.generic import ArrayObject, NameObject, NumberObject

    drawing = page["/Contents"].clone(writer)
    turn = _TURNS.get(degrees, (1, 0, 0, 1))
    entries = {
        "/Type": NameObject("/XObject"),
        "/Subtype": NameObject("/Form"),
        "/BBox": page.mediabox,
        "/Matrix": ArrayObject(map(NumberObject, (*turn, 0, 0))),
        "/Resources": page.raw_get("/Resources").clone(writer),
    }
    drawing.update({NameObject(key): value for key, value in entries.items()})
    return drawing.indirect_reference
