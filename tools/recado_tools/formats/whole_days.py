"""All-day events whose dates carry a time or a zone, rewritten with plain dates.

Read as they stand, they would fall a day early or late for a reader in another zone.
"""

import re
from datetime import datetime, timedelta

_EVENT = re.compile(r"(?ms)^BEGIN:VEVENT.*?^END:VEVENT")
_ALL_DAY = re.compile(
    r"(?im)^DTSTART(?:;.*VALUE=DATE[;:]|(?:;.*)?:\d{8}Z?\s*$)|^X-MICROSOFT-CDO-ALLDAYEVENT:TRUE"
)
_UID = re.compile(r"(?m)^UID[;:].*")
_MOMENT = r"\d{8}(?:T\d{6})?Z?"


def as_dates(document: str) -> str:
    """Rewrite a document whose lines are not folded."""
    if not _ALL_DAY.search(document):
        return document
    masters = (event for event in _EVENT.findall(document) if "\nRECURRENCE-ID" not in event)
    series = {uid for event in masters if _ALL_DAY.search(event) for uid in _UID.findall(event)}

    def rewritten(found: re.Match[str]) -> str:
        event = found[0]
        if _ALL_DAY.search(event):
            event = _lines_as_dates(event, "DTSTART|DTEND|EXDATE|RDATE")
            event = re.sub(rf"(?m)(^RRULE.*UNTIL=)({_MOMENT})", lambda m: m[1] + _last(m[2]), event)
        is_of_days = series.intersection(_UID.findall(event))
        return _lines_as_dates(event, "RECURRENCE-ID") if is_of_days else event

    return _EVENT.sub(rewritten, document)


def _lines_as_dates(event: str, names: str) -> str:
    def line(found: re.Match[str]) -> str:
        later = ";RANGE=THISANDFUTURE" if "THISANDFUTURE" in found[0] else ""
        return f"{found[1]}{later};VALUE=DATE:{','.join(map(_day, found[2].split(',')))}"

    return re.sub(rf"(?m)^({names})(?:;.*)?:({_MOMENT}(?:,{_MOMENT})*)[ \t]*$", line, event)


def _day(moment: str) -> str:
    """Give the day that a moment stands for. In UTC, an eastern midnight is the evening before."""
    if not re.fullmatch(r"\d{8}T\d\d(00|15|30|45)00Z", moment):
        return moment[:8]
    return f"{datetime.fromisoformat(moment) + timedelta(hours=13):%Y%m%d}"


def _last(until: str) -> str:
    """Give a rule's last day. Google ends one a second before some zone's midnight."""
    if not re.fullmatch(r"\d{8}T\d\d(14|29|44|59)59Z", until):
        return _day(until)
    return f"{datetime.fromisoformat(until) + timedelta(hours=13 - 24, seconds=1):%Y%m%d}"
