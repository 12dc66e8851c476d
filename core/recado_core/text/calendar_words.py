"""The names of months and weekdays, in the languages given, or else in all that Recado has."""

import functools

from recado_core.text.catalogue import languages, plain


@functools.cache
def months(among: tuple[str, ...] = ()) -> dict[str, int]:
    """Whole and short, as `plain` gives them."""
    from babel.dates import get_month_names

    found = {
        plain(name).rstrip("."): number
        for language in reversed(among or languages())
        for width in ("abbreviated", "wide")
        for context in ("format", "stand-alone")
        for number, name in get_month_names(width, context, language).items()
    }
    return {name[:4]: number for name, number in found.items()} | found


@functools.cache
def weekdays(among: tuple[str, ...] = ()) -> dict[str, int]:
    """Only whole names. Monday is 0."""
    from babel.dates import get_day_names

    return {
        plain(name).partition("-")[0]: number
        for language in reversed(among or languages())
        for number, name in get_day_names("wide", locale=language).items()
    }
