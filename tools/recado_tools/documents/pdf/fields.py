"""The fields of a form, read from the boxes that stand for them on its pages."""

from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any

from recado_core.text.decoding import decode
from recado_tools.documents.pdf.pieces import Box

OFF = "Off"
_READ_ONLY, _REQUIRED, _MANY_LINES = 1, 1 << 1, 1 << 12
_RADIO, _PUSH, _EDITABLE, _SEVERAL = 1 << 15, 1 << 16, 1 << 18, 1 << 21
_DEEPEST = 32  # a damaged file may make a field its own parent


class FieldKind(StrEnum):
    TEXT = "text"
    TICK_BOX = "tick box"
    RADIO = "radio buttons"
    CHOICE = "choice"
    SIGNATURE = "signature"
    BUTTON = "button"


@dataclass(frozen=True)
class Widget:
    """One of a field's boxes."""

    page: int  # from 1
    entry: Any  # pypdf's dictionary

    @property
    def box(self) -> Box:
        return Box.around(self.entry["/Rect"])

    @property
    def state(self) -> str:
        """Give the value that a tick in this box stands for."""
        looks = entry_of(entry_of(self.entry, "/AP") or {}, "/N") or {}
        is_drawing = hasattr(looks, "get_data")
        return next((name[1:] for name in looks if name != "/Off" and not is_drawing), "Yes")


@dataclass(frozen=True, eq=False)
class FormField:
    name: str
    entry: Any  # pypdf's dictionary
    widgets: list[Widget] = field(default_factory=list)

    @property
    def kind(self) -> FieldKind:
        match inherited(self.entry, "/FT"):
            case "/Btn" if self._has(_PUSH):
                return FieldKind.BUTTON
            case "/Btn" if self._has(_RADIO) or len({one.state for one in self.widgets}) > 1:
                return FieldKind.RADIO
            case "/Btn":
                return FieldKind.TICK_BOX
            case "/Ch":
                return FieldKind.CHOICE
            case "/Sig":
                return FieldKind.SIGNATURE
        return FieldKind.TEXT

    @property
    def label(self) -> str:
        """Give the description that a viewer shows as a tip, if it says more than the name."""
        tip = written(entry_of(self.entry, "/TU"))
        return "" if tip == self.name else tip

    @property
    def options(self) -> dict[str, str]:
        """Give what can be chosen: each value as it is stored, with its words."""
        listed = [option.get_object() for option in inherited(self.entry, "/Opt") or ()]
        if self.kind is FieldKind.RADIO:
            states = [widget.state for widget in self.widgets]
            words = map(written, listed) if len(listed) == len(states) else states
            return dict(zip(states, words, strict=True))
        pairs = (option if isinstance(option, list) else [option] for option in listed)
        return {written(pair[0]): written(pair[-1]) for pair in pairs}

    @property
    def answer(self) -> str:
        """Give the answer in words. It is empty if there is none, as for a box with no tick."""
        value = inherited(self.entry, "/V")
        if self.kind is FieldKind.SIGNATURE:
            return "signed" if value else ""
        if self.takes_ticks:
            shown = (written(entry_of(one.entry, "/AS")) for one in self.widgets)
            value = value or next((state for state in shown if state != f"/{OFF}"), "")
            state = written(value).removeprefix("/")
            return "" if state == OFF else self.options.get(state, state)
        values = map(written, value if isinstance(value, list) else [value])
        return ", ".join(self.options.get(one, one) for one in values).strip()

    @property
    def longest(self) -> int | None:
        return inherited(self.entry, "/MaxLen") or None

    @property
    def is_read_only(self) -> bool:
        return self._has(_READ_ONLY)

    @property
    def is_required(self) -> bool:
        return self._has(_REQUIRED)

    @property
    def has_many_lines(self) -> bool:
        return self._has(_MANY_LINES)

    @property
    def takes_ticks(self) -> bool:
        return self.kind in (FieldKind.TICK_BOX, FieldKind.RADIO)

    @property
    def takes_any_text(self) -> bool:
        return self.kind is FieldKind.TEXT or self._has(_EDITABLE)

    @property
    def takes_several(self) -> bool:
        return self.kind is FieldKind.CHOICE and self._has(_SEVERAL)

    def _has(self, flag: int) -> bool:
        return bool(int(inherited(self.entry, "/Ff") or 0) & flag)

    def shown_in(self, widget: Widget) -> str:
        """Write one of the field's boxes as a reader of the page gets it."""
        name = f'"{self.name}" ({self.label})' if self.label else f'"{self.name}"'
        match self.kind:
            case FieldKind.BUTTON:
                return f"[Button {name}]"
            case FieldKind.TICK_BOX:
                return f"[Field {name}: {'☑ Yes, ticked' if self.answer else '☐ not ticked'}]"
            case FieldKind.RADIO:
                option = self.options[widget.state]
                return f"[Field {name}: {'☑' if option == self.answer else '☐'} {option}]"
        options = f"; one of {', '.join(self.options.values())}" if self.options else ""
        return f"[Field {name}: {' '.join(self.answer.split()) or '(empty)'}{options}]"


def fields_of(document: Any) -> dict[str, FormField]:
    """Give the fields of a pypdf reader or writer, by their full names, in the pages' order."""
    fields: dict[str, FormField] = {}
    for number, page in enumerate(document.pages, 1):
        for entry in annotations_on(page):
            named = [one for one in _with_parents(entry) if "/T" in one]
            if entry_of(entry, "/Subtype") == "/Widget" and named:
                name = ".".join(written(one["/T"]) for one in reversed(named))
                fields.setdefault(name, FormField(name, named[0]))
                fields[name].widgets.append(Widget(number, entry))
    return fields


def is_xfa(document: Any) -> bool:
    """Say whether a document has a form of the kind that only Adobe's reader shows."""
    return "/XFA" in (entry_of(document.root_object, "/AcroForm") or {})


def annotations_on(page: Any) -> list[Any]:
    entries = (reference.get_object() for reference in entry_of(page, "/Annots") or ())
    return [entry for entry in entries if isinstance(entry, dict) and "/Rect" in entry]


def entry_of(dictionary: Any, key: str) -> Any:
    """Look a key up in a pypdf dictionary, whose own `get` leaves references unresolved."""
    from pypdf.generic import is_null_or_none

    value = dictionary[key] if key in dictionary else None  # noqa: SIM401
    return None if is_null_or_none(value) else value


def inherited(entry: Any, key: str) -> Any:
    return next((entry_of(one, key) for one in _with_parents(entry) if key in one), None)


def _with_parents(entry: Any) -> list[Any]:
    line = [entry]
    while (parent := entry_of(line[-1], "/Parent")) and len(line) < _DEEPEST:
        line.append(parent)
    return line


def written(value: Any) -> str:
    """Give a PDF's string, name or stream as text."""
    value = value.get_object() if hasattr(value, "get_object") else value
    content = value.get_data() if hasattr(value, "get_data") else value
    return decode(content) if isinstance(content, bytes) else str(content or "")
