"""From a picture or a scanned page to a JPEG, and from that to text. These run in a parser's process."""

import base64
import functools
import io
from typing import Any, TypedDict

from recado_core.errors import Unreadable
from recado_core.extras import OCR

_LONGEST_SIDE = 1568  # providers scale a larger picture down anyway
_MOST_PIXELS = 120_000_000
_LONGEST_SHAPE = 2.5  # a phone's screen is not quite as long for its width
_WIDEST_PART, _OVERLAP, _MOST_PARTS = 1100, 80, 16


def jpeg(data: bytes) -> str:
    """Turn a picture into a JPEG, in base64: upright, small, and without the camera's record of
    where it was taken.
    """
    return _encoded(_flat(_opened(data), _LONGEST_SIDE))


class View(TypedDict):
    parts: list[str]  # each as `jpeg` gives it
    note: str  # for the model, if they are not simply the picture


def view(data: bytes) -> View:
    """Make a picture ready to be read. A long one is cut into parts, and each page of a TIFF is one."""
    picture = _opened(data)
    if (frames := getattr(picture, "n_frames", 1)) > 1 and picture.format == "TIFF":
        pages = []
        for number in range(min(frames, _MOST_PARTS)):
            picture.seek(number)
            pages.append(_encoded(_flat(picture.copy(), _LONGEST_SIDE)))
        return View(parts=pages, note=f"[It has {frames} pages, of which {len(pages)} are shown.]")
    short, long = sorted(picture.size)
    if long <= max(_LONGEST_SIDE, short * _LONGEST_SHAPE):
        moves = frames > 1 and picture.format != "MPO"  # a phone's photo may hold a depth map
        note = "[It is an animation. Only its first frame is shown.]" if moves else ""
        return View(parts=[_encoded(_flat(picture, _LONGEST_SIDE))], note=note)
    step = _LONGEST_SIDE - _OVERLAP
    length = min(long, long * _WIDEST_PART // short, _MOST_PARTS * step + _OVERLAP)
    flat, parts = _flat(picture, length), []
    for start in range(0, max(flat.size) - _OVERLAP, step):
        end = min(start + _LONGEST_SIDE, max(flat.size))
        is_tall = flat.height > flat.width
        box = (0, start, flat.width, end) if is_tall else (start, 0, end, flat.height)
        parts.append(_encoded(flat.crop(box)))
    return View(
        parts=parts, note=f"[It is long, so it is shown in {len(parts)} parts that overlap.]"
    )


def _opened(data: bytes) -> Any:
    from PIL import Image
    from pillow_heif import register_heif_opener

    register_heif_opener()
    Image.MAX_IMAGE_PIXELS = None
    picture = Image.open(io.BytesIO(data))
    picture.draft("RGB", (_LONGEST_SIDE, _LONGEST_SIDE))
    if picture.width * picture.height > _MOST_PIXELS:
        raise Unreadable.of("cause_pixels", value=_MOST_PIXELS // 10**6)
    return picture


def _flat(picture: Any, longest_side: int) -> Any:
    from PIL import Image, ImageOps

    picture.thumbnail((longest_side, longest_side))
    upright = ImageOps.exif_transpose(picture).convert("RGBA")
    flat = Image.new("RGB", upright.size, "white")
    flat.paste(upright, mask=upright)
    return flat


def pdf_pages(data: bytes, *, numbers: list[int]) -> list[str]:
    """Picture a PDF's pages, each as `jpeg` gives it. The first page is number 1."""
    import pypdfium2

    with pypdfium2.PdfDocument(data) as document:
        document.init_forms()  # or a form's answers are not drawn
        if missing := [number for number in numbers if not 0 < number <= len(document)]:
            raise Unreadable(f"it has {len(document)} pages, and no page {missing[0]}")
        pages = (document[number - 1] for number in numbers)
        drawn = (page.render(scale=_LONGEST_SIDE / max(page.get_size())) for page in pages)
        return [_encoded(bitmap.to_pil().convert("RGB")) for bitmap in drawn]


def _encoded(picture: Any) -> str:
    picture.save(saved := io.BytesIO(), "JPEG", quality=85)
    return base64.b64encode(saved.getvalue()).decode()


def has_ocr() -> bool:
    return OCR.is_installed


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
