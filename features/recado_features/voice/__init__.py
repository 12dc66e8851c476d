"""Answers as voice messages."""

from typing import Literal

from recado_core.feature import Feature
from recado_core.handlers import Command, JobType, NoArguments
from recado_core.people import Role
from recado_core.storage.collection import Collection, Item, OnForget, OnLink
from recado_features.voice.settings import VoiceSettings

When = Literal["reply", "always", "off"]


class VoiceChoice(Item):
    """Whether a person wants spoken answers. Each person has their own, in a group too."""

    when: When
    problem: str = ""  # the last one that they were told of, so that it is said once


CHOICES = Collection(
    name="voice",
    item=VoiceChoice,
    wording=lambda choice: choice.when,
    on_forget=OnForget.ONLY_WITH_EVERYTHING,
    on_link=OnLink.FOLLOW_ACCOUNT,
    exported=True,
    most=1000,
)
VOICE = Command("voice", Role.GUEST, order=640)
SPEAK = JobType("voice.speak", NoArguments)  # its text is the answer
FEATURE = Feature(
    "voice",
    about=__doc__,
    requires=["documents"],
    settings=VoiceSettings,
    data=[CHOICES],
    commands=[VOICE],
    jobs=[SPEAK],
)
