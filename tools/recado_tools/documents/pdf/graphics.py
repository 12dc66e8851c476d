"""What a page holds besides text."""

import itertools
from dataclasses import dataclass, field
from typing import Any

from recado_tools.documents.pdf.pieces import Box

_MOST_OBJECTS = 20_000
_THICKEST_RULE = 3  # in points, like the next
_SMALLEST_DRAWING = 30
_SEGMENTS_OF_A_FRAME = 5
_LARGE_PIXELS = 300_000


@dataclass
class Graphics:
    pictures: int = 0
    has_large_picture: bool = False
    has_drawings: bool = False
    shapes: int = 0
    rules: list[Box] = field(default_factory=list)  # thin lines from left to right


def graphics_on(page: Any) -> Graphics:
    """Look over a PDFium page. No picture is decoded, which would be slow."""
    import pypdfium2.raw as pdfium

    graphics = Graphics()
    wanted = [pdfium.FPDF_PAGEOBJ_IMAGE, pdfium.FPDF_PAGEOBJ_PATH]
    for thing in itertools.islice(page.get_objects(wanted), _MOST_OBJECTS):
        if thing.type == pdfium.FPDF_PAGEOBJ_IMAGE:
            width, height = thing.get_px_size()
            graphics.pictures += 1
            graphics.has_large_picture |= width * height >= _LARGE_PIXELS
            continue
        graphics.shapes += 1
        box = Box(*thing.get_bounds())
        if box.height <= _THICKEST_RULE:
            if thing.level == 0:  # the others' places are relative to what holds them
                graphics.rules.append(box)
        elif min(box.height, box.right - box.left) > _SMALLEST_DRAWING:
            graphics.has_drawings |= pdfium.FPDFPath_CountSegments(thing) > _SEGMENTS_OF_A_FRAME
    return graphics
