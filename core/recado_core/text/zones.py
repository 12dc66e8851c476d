"""Time zones as people type them."""

import difflib
import functools
import re
import unicodedata
import zoneinfo


def _plain(name: str) -> str:
    letters = unicodedata.normalize("NFKD", name).encode("ascii", "ignore").decode()
    return "_".join(letters.lower().split())


@functools.cache
def _by_name() -> dict[str, str]:
    zones = sorted(zoneinfo.available_timezones() - {"localtime", "Factory"})
    # Etc/GMT+2 is two hours behind, the opposite of what a person means by "GMT+2".
    cities = {_plain(z.rpartition("/")[2]): z for z in reversed(zones) if not z.startswith("Etc/")}
    return cities | {_plain(zone): zone for zone in zones}


def find_zone(given: str) -> str | None:
    """The IANA name for `Europe/Madrid`, `new york` or `UTC+8`."""
    if offset := re.fullmatch(r"(?:utc|gmt)?\s*([+-]\d\d?)(?::?00)?", given.strip().lower()):
        hours = int(offset[1])
        return _by_name().get(f"etc/gmt{-hours:+d}" if hours else "utc")
    return _by_name().get(_plain(given))


def nearest_zone(given: str) -> str:
    """A zone to offer as an example in place of one that was not found."""
    near = difflib.get_close_matches(_plain(given), _by_name(), n=1, cutoff=0.7)
    return _by_name()[near[0]] if near else "Europe/Madrid"
