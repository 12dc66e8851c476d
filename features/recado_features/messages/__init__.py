"""Mute another member's messages."""

from recado_core.feature import Feature
from recado_core.handlers import Command, JobType, NoArguments
from recado_core.identity.people import Role
from recado_core.mailbox import letters

TELL = Command("tell", Role.MEMBER, order=126, private_only=True)
# Its text is the id of a snoozed letter.
AGAIN = JobType("messages.again", NoArguments, speaks=True)
FEATURE = Feature(
    "messages",
    about=__doc__,
    data=[letters.CONSENTS, letters.WAITING, letters.RECEIVED, letters.COUNTS],
    commands=[TELL],
    jobs=[letters.KEEP_FILE, AGAIN],
)
