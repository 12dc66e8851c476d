"""From a picture or a scanned page to a JPEG, and from that to text. These run in a parser's process."""

import base64
import functools
import io
from typing import Any

from recado_core.errors import Unreadable

_LONGEST_SIDE = 1568  # providers scale a larger picture down anyway
_MOST_PIXELS = 120_000_000


def jpeg(data: bytes) -> str:
    """Turn a picture into a JPEG, in base64: upright, small, and without the camera's record of
    where it was taken.
    """
    from PIL import Image, ImageOps
    from pillow_heif import register_heif_opener

    register_heif_opener()
    Image.MAX_IMAGE_PIXELS = None
    opened = Image.open(io.BytesIO(data))
    opened.draft("RGB", (_LONGEST_SIDE, _LONGEST_SIDE))
    if opened.width * opened.height > _MOST_PIXELS:
        raise Unreadable.of("cause_pixels", value=_MOST_PIXELS // 10**6)
    opened.thumbnail((_LONGEST_SIDE, _LONGEST_SIDE))
    upright = ImageOps.exif_transpose(opened).convert("RGBA")
    flat = Image.new("RGB", upright.size, "white")
    flat.paste(upright, mask=upright)
    return _encoded(flat)


def pdf_pages(data: bytes, *, numbers: list[int]) -> list[str]:
    """Picture a PDF's pages, each as `jpeg` gives it. The first page is number 1."""
    import pypdfium2

    with pypdfium2.PdfDocument(data) as document:
        pages = (document[number - 1] for number in numbers)
        drawn = (page.render(scale=_LONGEST_SIDE / max(page.get_size())) for page in pages)
        return [_encoded(bitmap.to_pil().convert("RGB")) for bitmap in drawn]


def _encoded(picture: Any) -> str:
    picture.save(saved := io.BytesIO(), "JPEG", quality=85)
    return base64.b64encode(saved.getvalue()).decode()


@functools.cache
def _reader() -> Any:
    from rapidocr import RapidOCR

    threads = (f"EngineConfig.onnxruntime.{kind}_op_num_threads" for kind in ("intra", "inter"))
    return RapidOCR(params=dict.fromkeys(threads, 1))


def recognised_text(data: bytes) -> str:
    """Pieces that stand side by side, as an item and its price do, share a line."""
    found = _reader()(data)
    if not found.txts:
        return ""
    lines: list[list[tuple[float, str]]] = []
    bottom = -1.0
    pieces = zip(found.boxes, found.txts, strict=True)
    for box, words in sorted(pieces, key=lambda piece: piece[0][:, 1].mean()):
        if box[:, 1].mean() > bottom:
            lines.append([])
            bottom = box[:, 1].max()
        lines[-1].append((box[:, 0].min(), words))
    return "\n".join("  ".join(words for _, words in sorted(line)) for line in lines)
