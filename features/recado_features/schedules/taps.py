"""The buttons on schedules."""

from typing import Literal

from recado_core.mailbox.taps import Tap


class ScheduleTap(Tap, kind="schedule"):
    action: Literal["pause", "resume", "run", "delete", "page"]
    schedule: str = ""
    page: int | None = None  # of the list that the button is in, if it is in one


class ReminderTap(Tap, kind="reminder"):
    action: str
    reminder: str


class TriggerTap(Tap, kind="trigger"):
    """Asks for a new address."""

    trigger: str


class DoneForThemTap(Tap, kind="done_for"):
    """Done, from someone who was told that another has not answered."""

    reminded: str


class ClaimTap(Tap, kind="claim"):
    action: Literal["take", "drop"]
    claim: str
