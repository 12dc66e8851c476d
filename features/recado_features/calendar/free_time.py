"""The gaps between busy times. Moments are compared as they really pass, not by the clock."""

from collections.abc import Iterable, Iterator
from datetime import datetime, time, timedelta

from recado_features.calendar.times import Span
from recado_tools.formats.events import instant


def gaps(span: Span, busy: Iterable[Span], earliest: time, latest: time) -> Iterator[Span]:
    """Give the free stretches of each day's hours. A `latest` of 00:00 is the day's end."""
    zone = span.start.tzinfo
    assert zone is not None
    taken = sorted((one.start.timestamp(), one.end.timestamp()) for one in busy if one.length)
    for number in range((span.end.date() - span.start.date()).days + 1):
        day = span.start.date() + timedelta(number)
        opens = instant(datetime.combine(day, earliest), zone).timestamp()
        closes = instant(
            datetime.combine(day + timedelta(latest == time()), latest), zone
        ).timestamp()
        free_from, closes = max(opens, span.start.timestamp()), min(closes, span.end.timestamp())
        for start, end in [*taken, (closes, closes)]:
            if (until := min(start, closes)) > free_from:
                yield Span(
                    datetime.fromtimestamp(free_from, zone), datetime.fromtimestamp(until, zone)
                )
            free_from = max(free_from, end)
