"""Households and their people, and the door through which messages between members go."""

from recado_core.feature import Feature
from recado_core.handlers import Command, JobType, NoArguments
from recado_core.people import Role
from recado_features.household import invitations, letters, page

HOUSEHOLD = Command("household", Role.GUEST, order=122)
TELL = Command("tell", Role.MEMBER, order=126, private_only=True)
# Its text is the id of a snoozed letter.
AGAIN = JobType("messages.again", NoArguments, speaks=True)
FEATURE = Feature(
    "household",
    about="Mute a member. Name the household's people: nicknames, relations, small children.",
    family="messages",
    data=[letters.CONSENTS, letters.WAITING, letters.RECEIVED, letters.COUNTS, invitations.DATA],
    commands=[HOUSEHOLD, TELL],
    jobs=[letters.KEEP_FILE, AGAIN, invitations.ARRIVED, invitations.UNDO_NAMES],
    pages=[page.PAGE],
)
