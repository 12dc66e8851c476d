"""What a reminder can do besides being sent: insist, tell someone else, and go round."""

import itertools
from collections.abc import Iterator
from datetime import datetime
from typing import Self
from zoneinfo import ZoneInfo

from recado_core.identity.ids import AccountId, AudienceId
from recado_core.schedules import wording
from recado_core.schedules.schedule import Details
from recado_core.storage.records import Text, Value
from recado_core.text.catalogue import label

TIMES_BEFORE_TELLING = 3
_WAKING_HOURS = range(7, 22)


class Named(Value):
    name: Text
    account: AccountId | None = None  # none for someone who cannot be written to
    resident: Text = ""  # if they were named as one of the household: their account there, or name


class Duty(Details):
    insist_seconds: float = 0
    escalate_to: tuple[Named, ...] = ()
    together: tuple[Named, ...] = ()  # several people, who each get it
    rota: tuple[Named, ...] = ()  # from the one who follows `agreed`
    agreed: tuple[Named, ...] = ()  # the next turns, where a swap or a skip has changed them
    turns_taken: int = 0
    household: AudienceId | None = None  # whose residents it is for, or tells

    @property
    def is_simple(self) -> bool:
        """Say whether it is only sent, to one person."""
        return not (self.insist_seconds or self.people)

    @property
    def people(self) -> tuple[Named, ...]:
        return (*self.together, *self.rota, *self.escalate_to)

    @property
    def words(self) -> tuple[str, ...]:
        return tuple(one.name for one in self.people)

    def turns(self) -> Iterator[Named]:
        """Give whose turn it is, from the next one on."""
        return itertools.chain(self.agreed, itertools.cycle(self.rota))

    def after(self, turns: int) -> Self:
        """Give the duty once that many turns have gone by."""
        turned = max(turns - len(self.agreed), 0) % len(self.rota)
        return self.but(agreed=self.agreed[turns:], rota=self.rota[turned:] + self.rota[:turned])

    def coming(self) -> list[Named]:
        """List the next turns, until they go round as usual and everyone has had one."""
        agreed, rota = list(self.agreed), self.rota
        while agreed and agreed[-1] == rota[-1]:
            rota = (agreed.pop(), *rota[:-1])
        for one in rota:
            if {*agreed} >= {*rota} and len(agreed) >= len(rota):
                break
            agreed.append(one)
        return agreed

    def particulars(self, language: str) -> list[str]:
        lines = []
        if self.rota:
            coming = self.coming()
            key = "duty_rota" if len(coming) == len(self.rota) else "duty_rota_for_now"
            lines.append(label(key, language, names=" → ".join(one.name for one in coming)))
        if self.insist_seconds:
            interval = wording.interval(self.insist_seconds, language)
            lines.append(label("duty_insists", language, interval=interval))
        if self.escalate_to:
            lines.append(label("duty_escalates", language, names=names_of(self.escalate_to)))
        return lines

    def restored_over(self, present: Self) -> Self:
        return self if present.turns_taken == self.turns_taken else present


class Insisting(Details):
    sent: str  # the id of the reminder as it went out

    def particulars(self, language: str) -> list[str]:
        return [label("duty_until_done", language)]


def names_of(people: tuple[Named, ...]) -> str:
    return ", ".join(one.name for one in people)


def is_night(moment: float, zone: str) -> bool:
    return datetime.fromtimestamp(moment, ZoneInfo(zone)).hour not in _WAKING_HOURS
