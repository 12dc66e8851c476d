"""Towns of 15,000 people or more, from GeoNames, with no network."""

import functools
import gzip
import importlib.resources
import json
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from typing import Any
from zoneinfo import ZoneInfo

from recado_core.text.catalogue import languages, plain

_RIVAL = 4  # a namesake this many times smaller is not what they mean


@dataclass(frozen=True)
class Town:
    name: str
    country: str  # its ISO code
    latitude: float
    longitude: float
    zone: str

    @property
    def full_name(self) -> str:
        """Give a name by which `find_town` finds the same town."""
        return f"{self.name}, {self.country}"


def find_town(name: str, near: str = "UTC") -> Town | None:
    """Look a town up by name. It reads a large file, so call it in a thread."""
    return next(iter(namesakes(name, near)), None)


@functools.lru_cache(200)
def namesakes(name: str, near: str = "UTC") -> tuple[Town, ...]:
    """For `Valencia` or `Valencia, Spain`. The one whose clock is nearest to `near`'s is first."""
    typed, _, within = (part.strip() for part in name.partition(","))
    town, within = plain(typed), plain(within)
    found = [
        row
        for row in (_rows() if town else ())
        if plain(row["name"]) == town or typed.casefold() in row["other_names"]
    ]
    if within:
        countries = _countries(within)
        found = [r for r in found if r["country"] in countries or within in map(plain, r["state"])]

    def weight(row: dict[str, Any]) -> float:
        return float(row["population"] * (1 if plain(row["name"]) == town else 0.2))

    def distance(zone: str) -> float:
        here, there = (datetime.now(ZoneInfo(one)).replace(tzinfo=None) for one in (near, zone))
        return round(abs((here - there).total_seconds()) / 900)

    largest = max(map(weight, found), default=0)
    likely = [one for one in found if weight(one) * _RIVAL >= largest or one["zone"] == near]
    likely.sort(key=lambda one: (distance(one["zone"]), -weight(one)))
    return tuple(
        Town(one["name"], one["country"], one["latitude"], one["longitude"], one["zone"])
        for one in likely
    )


def _rows() -> Iterator[dict[str, Any]]:
    """Read the table that `deploy/build_towns.py` made, a line at a time, so it takes no memory."""
    table = importlib.resources.files("recado_data") / "towns.jsonl.gz"
    with table.open("rb") as packed, gzip.open(packed) as lines:
        yield from map(json.loads, lines)


def _countries(name: str) -> set[str]:
    from babel import Locale

    named = (Locale.parse(language).territories.items() for language in languages())
    found = {code for pairs in named for code, known in pairs if plain(known) == name}
    return found or {{"UK": "GB", "USA": "US"}.get(name.upper(), name.upper())}
