"""The text of a saved mail or calendar. These run in a parser's process."""

from datetime import datetime, timedelta
from typing import Any

from recado_core.text.decoding import decode
from recado_tools.documents.notation import capped
from recado_tools.formats import events, mail

_FIELDS = {
    "DTSTART": "Starts",
    "DTEND": "Ends",
    "DURATION": "Lasts",
    "DUE": "Due",
    "RRULE": "Repeats",
    "RDATE": "Also on",
    "EXDATE": "Except",
    "RECURRENCE-ID": "In place of",
    "LOCATION": "Place",
    "STATUS": "Status",
    "ORGANIZER": "Organizer",
    "ATTENDEE": "Invited",
    "DESCRIPTION": "Notes",
}


def mail_text(data: bytes) -> str:
    message, body = mail.parsed(data), mail.body(data)
    headers = {name: mail.header(message, name) for name in ("from", "to", "cc", "date", "subject")}
    lines = [f"{name.title()}: {value}" for name, value in headers.items() if value]
    lines += [f"Attached: {part['name']} ({part['size']} bytes)" for part in body["attachments"]]
    if body["attachments"]:
        lines.append("[To read one, add / and its name to this file's path.]")
    return capped("\n".join([*lines, "", body["text"]]))


def calendar_text(data: bytes) -> str:
    lines = []
    for part in events.load(decode(data)).walk():
        if part.name in ("VEVENT", "VTODO"):
            lines.append(f"\n# {part.get('SUMMARY', '(no title)')}")
            if "DURATION" in part and "DTSTART" in part and "DTEND" not in part:
                part.add("DTEND", part["DTSTART"].dt + part["DURATION"].dt)
            lines += [
                f"{heading}: {', '.join(_shown(one, name) for one in events.listed(part, name))}"
                for name, heading in _FIELDS.items()
                if name in part
            ]
    return capped("\n".join(lines).strip()) or "(no events)"


def _shown(value: Any, field: str) -> str:
    if field in ("ORGANIZER", "ATTENDEE"):
        return events.address_of(value)
    if isinstance(value, str):
        return value
    if not hasattr(value, "dts"):  # a rule
        return str(value.to_ical().decode())
    return ", ".join(_moment(one.dt, field) for one in value.dts)


def _moment(moment: Any, field: str) -> str:
    if isinstance(moment, tuple):  # a start, with its end or its length
        return " to ".join(_moment(part, field) for part in moment)
    if isinstance(moment, timedelta):
        return str(moment).removesuffix(", 0:00:00")
    if isinstance(moment, datetime):
        # A zone of the file's own has no name that means anything.
        offset = f"UTC{moment:%z}"
        zone = getattr(moment.tzinfo, "key", None) or f"{offset[:6]}:{offset[6:]}"
        return f"{moment:%A %Y-%m-%d %H:%M} {zone if moment.tzinfo else 'local time'}"
    meaning = "the day after the last" if field == "DTEND" else "a whole day"
    return f"{moment:%A %Y-%m-%d} ({meaning})"
