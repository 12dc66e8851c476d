"""Text with styles beside it rather than in it, so that it can be cut anywhere and stay valid."""

from dataclasses import dataclass, replace
from typing import Literal

Style = Literal["bold", "italic", "strike", "code", "block", "quote", "link", "mention"]


@dataclass(frozen=True)
class StyledSpan:
    style: Style
    start: int
    end: int
    value: str = ""  # a link's URL, a block's language, or the app's id for who is mentioned


@dataclass(frozen=True)
class Styled:
    text: str
    spans: tuple[StyledSpan, ...] = ()

    @property
    def mentioned(self) -> list[str]:
        return [span.value for span in self.spans if span.style == "mention"]

    def __add__(self, other: "Styled") -> "Styled":
        by = len(self.text)
        moved = (replace(span, start=span.start + by, end=span.end + by) for span in other.spans)
        return Styled(self.text + other.text, (*self.spans, *moved))

    def cut(self, start: int, end: int) -> "Styled":
        clipped = (
            replace(span, start=max(span.start, start) - start, end=min(span.end, end) - start)
            for span in self.spans
        )
        return Styled(self.text[start:end], tuple(s for s in clipped if s.start < s.end))


def utf16_length(text: str) -> int:
    return len(text.encode("utf-16-le", "surrogatepass")) // 2
