"""Messages between members, and the door through which all that crosses between them goes."""

from recado_core.feature import Feature
from recado_core.handlers import Command, JobType, NoArguments
from recado_core.people import Role
from recado_features.household import letters

TELL = Command("tell", Role.MEMBER, order=126, private_only=True)
# Its text is the id of a snoozed letter.
AGAIN = JobType("messages.again", NoArguments, speaks=True)
FEATURE = Feature(
    "household",
    about="Mute another member's messages.",
    family="messages",
    data=[letters.CONSENTS, letters.WAITING, letters.RECEIVED, letters.COUNTS],
    commands=[TELL],
    jobs=[letters.KEEP_FILE, AGAIN],
)
