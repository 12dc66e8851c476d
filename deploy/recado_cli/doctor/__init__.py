"""The doctor's checks. Each is an async generator of findings, given the process's resources."""

from dataclasses import dataclass
from enum import StrEnum


class Level(StrEnum):
    OK = "ok"
    WARNING = "warning"  # it works, with something missing
    FAULT = "fault"


@dataclass(frozen=True)
class Diagnosis:
    level: Level
    subject: str
    what: str
    fix: str = ""


def ok(subject: str, what: str) -> Diagnosis:
    return Diagnosis(Level.OK, subject, what)


def warning(subject: str, what: str, fix: str) -> Diagnosis:
    return Diagnosis(Level.WARNING, subject, what, fix)


def fault(subject: str, what: str, fix: str) -> Diagnosis:
    return Diagnosis(Level.FAULT, subject, what, fix)
