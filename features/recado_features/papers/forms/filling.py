"""Checking answers against a form's fields, and writing them in."""

import base64
import io
from typing import Any, TypedDict

from recado_core.errors import Unreadable
from recado_core.text.catalogue import plain
from recado_tools.documents.pdf import fields
from recado_tools.documents.pdf.fields import OFF, FieldKind, FormField, entry_of
from recado_tools.documents.pdf.reading import opened

from . import drawing

Answer = str | bool | int | float | list[str] | None
_TICKED = ("true", "yes", "on", "x", "1", "checked", "ticked", "si", "ja", "oui", "sim", "да")
_CLEAR = ("false", "no", "off", "", "0", "unchecked", "nein", "non", "nao", "нет")


class FilledForm(TypedDict):
    pdf: str  # in base64
    pages: list[int]  # that were written on
    empty: list[str]  # the fields that are still so


class _Refused(Exception):
    """A field cannot take an answer. The words follow the field's name."""


def fill(data: bytes, *, values: dict[str, Answer]) -> FilledForm:
    """Fill in a form: all of the answers, or none. Raises `Unreadable`, with what to do instead."""
    import pypdf

    writer = pypdf.PdfWriter(clone_from=opened(data))
    form = {
        name: one
        for name, one in fields.fields_of(writer).items()
        if one.kind is not FieldKind.BUTTON
    }
    if not form and fields.is_xfa(writer):
        raise Unreadable("it is an XFA form, which only Adobe's reader can fill in")
    if not form:
        raise Unreadable("it has no form fields. Offer to write the answers in a new document")
    if any(field.kind is FieldKind.SIGNATURE and field.answer for field in form.values()):
        raise Unreadable("it is signed digitally, and a change would void the signature")
    answered, problems = [], [] if values else ["no answers were given"]
    for name, value in values.items():
        try:
            answered.append(field := _named(form, name))
            _write(field, value)
        except _Refused as error:
            problems.append(f'"{name}" {error}')
    if problems:
        listed = "\n".join(map(_described, form.values()))
        raise Unreadable(f"{'; '.join(problems)}. Its fields are:\n{listed}")
    _show(writer, form, {field.name for field in answered})
    writer.write(saved := io.BytesIO())
    return FilledForm(
        pdf=base64.b64encode(saved.getvalue()).decode(),
        pages=sorted({widget.page for field in answered for widget in field.widgets}),
        empty=[
            _described(field)
            for field in form.values()
            # A box that was answered with no is not empty.
            if not (
                field.answer
                or field.is_read_only
                or (field.kind is FieldKind.TICK_BOX and field in answered)
            )
        ],
    )


def _named(form: dict[str, FormField], name: str) -> FormField:
    """Find a field by its name or its label. Only case and accents may differ."""
    alike = [
        one
        for one in form.values()
        if plain(name) in (plain(one.name), plain(one.label or one.name))
    ]
    if name not in form and len(alike) != 1:
        raise _Refused("fits several fields" if alike else "is no field")
    return form.get(name) or alike[0]


def _described(field: FormField) -> str:
    facts = [field.kind.value, field.label, "required" if field.is_required else ""]
    if field.options:
        facts.append(f"one of: {', '.join(field.options.values())}")
    return f'"{field.name}" ({"; ".join(filter(None, facts))})'


def _write(field: FormField, value: Answer) -> None:
    from pypdf.generic import ArrayObject, NameObject, TextStringObject

    if field.is_read_only:
        raise _Refused("is read-only")
    if field.kind is FieldKind.SIGNATURE:
        raise _Refused("is a signature, which only the person can give")
    if isinstance(value, list) and not field.takes_several:
        raise _Refused("takes one answer, and not a list")
    given = value if isinstance(value, list) else ["" if value is None else str(value)]
    if field.takes_ticks:
        state = _state(field, given[0])
        field.entry[NameObject("/V")] = NameObject(f"/{state}")
        for widget in field.widgets:
            widget.entry[NameObject("/AS")] = NameObject(
                f"/{state if state == widget.state else OFF}"
            )
        return
    if isinstance(value, bool):
        raise _Refused("takes words, and not true or false")
    texts = [TextStringObject(_text(field, one)) for one in given]
    field.entry[NameObject("/V")] = texts[0] if len(texts) == 1 else ArrayObject(texts)
    for outdated in ("/I", "/RV"):  # the chosen places, and the answer as rich text
        field.entry.pop(outdated, None)


def _state(field: FormField, given: str) -> str:
    if field.kind is FieldKind.RADIO:
        return _option(field, given.removeprefix("/")) if given else OFF
    state, word = field.widgets[0].state, plain(given.strip().removeprefix("/"))
    if word not in (*_TICKED, *_CLEAR, plain(state)):
        raise _Refused("is a tick box, which takes true or false")
    return OFF if word in _CLEAR else state


def _text(field: FormField, given: str) -> str:
    if field.kind is FieldKind.CHOICE and given:
        return _option(field, given)
    text = given if field.has_many_lines else " ".join(given.splitlines())
    if field.longest and len(text) > field.longest:
        raise _Refused(f"takes {field.longest} characters at most")
    return text


def _option(field: FormField, given: str) -> str:
    """Give the stored form of an option."""
    for stored, words in field.options.items():
        if plain(words) == plain(given):
            return stored
    if given not in field.options and not field.takes_any_text:
        raise _Refused(f'has no option "{given}"')
    return given


def _show(writer: Any, form: dict[str, FormField], answered: set[str]) -> None:
    """Draw the answers, and have every viewer show those drawings."""
    settings = entry_of(writer.root_object, "/AcroForm") or {}
    settings.pop("/XFA", None)  # its own copy of the answers would win in Adobe's reader
    writer.root_object.pop("/Perms", None)  # rights that any other program's change makes void
    is_left_to_viewers = getattr(settings.pop("/NeedAppearances", None), "value", False)
    boxes = []
    for field in form.values():
        if field.takes_ticks:
            boxes += [(field, widget) for widget in field.widgets if not drawing.has_tick(widget)]
        elif field.name in answered or (
            is_left_to_viewers and field.kind is not FieldKind.SIGNATURE
        ):
            boxes += [(field, widget) for widget in field.widgets]
    drawing.draw(writer, boxes)
