"""Pictures, charts and diagrams in Office files, as text."""

import posixpath
from collections.abc import Iterator
from typing import Any

from recado_tools.documents import notation
from recado_tools.documents.packages import Package, attribute, tag


def described(drawing: Any, package: Package, targets: dict[str, str]) -> Iterator[str]:
    """Yield lines for what a drawing shows. `targets` are those of the part that it is in."""
    labels = drawing.iter("{*}docPr", "{*}cNvPr", "{*}shape")
    caption = next(filter(None, (one.get("descr") or one.get("alt") for one in labels)), "")
    for element in drawing.iter("{*}*"):
        ids = (attribute(element, name) for name in ("embed", "id", "dm", "link"))
        target = next((targets[one] for one in ids if one in targets), "")
        match tag(element):
            case "blip" | "imagedata":
                yield picture(target, caption)
            case "chart":
                yield from _chart(package.xml(target))
            case "relIds":
                yield f"[Diagram] {' | '.join(texts(package.xml(target)))}"
            case "OLEObject" | "oleObj" | "videoFile" | "audioFile" | "contentPart":
                yield notation.not_shown([f"the embedded file {posixpath.basename(target)}"])


def picture(path: str, caption: str) -> str:
    described_as = f', described as "{" ".join(caption.split())}"' if caption else ""
    return notation.not_shown([f"the picture {posixpath.basename(path)}{described_as}"])


def _chart(chart: Any) -> Iterator[str]:
    yield " ".join(["[Chart]", *texts(chart)])
    if not (every_series := list(chart.iter("{*}ser"))):
        yield notation.not_shown(["the chart's figures"])
    rows = (
        " | ".join(value.text or "" for value in series.iterfind(path))
        for series in every_series
        for path in ("{*}cat//{*}v", "{*}xVal//{*}v")
    )
    yield from (f" | {labels}" for labels in dict.fromkeys(rows) if labels)
    for series in every_series:
        paths = ("{*}val//{*}v", "{*}yVal//{*}v")
        values = (value.text or "" for path in paths for value in series.iterfind(path))
        yield " | ".join([series.findtext("{*}tx//{*}v", ""), *values])


def texts(root: Any) -> list[str]:
    paragraphs = ("".join(t.text or "" for t in p.iter("{*}t")) for p in root.iter("{*}p"))
    return [text for text in paragraphs if text]
