"""Asking for a person's name, place or language to be set, from wherever they said it."""

from recado_core.handlers import JobType
from recado_core.storage.records import Text, Value


class WantedProfile(Value):
    """A name, a place and a language, each as a person would say it. None leaves it as it is."""

    name: Text | None = None
    place: Text | None = None  # a town, or a time zone
    language: Text | None = None


SET = JobType("profile.set", WantedProfile)
