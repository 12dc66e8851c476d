"""Connecting a mailbox or a calendar. The gateway takes /connect itself, to seal the password."""

from recado_core.connections.filing import FILE
from recado_core.connections.requests import CONNECT
from recado_core.connections.settings import ConnectionSettings
from recado_core.feature import Feature
from recado_core.handlers import JobType, NoArguments
from recado_core.storage.records import Value
from recado_features.connections import page


class SigningIn(Value):
    """A person is typing a code at Microsoft."""

    address: str
    imap_url: str
    smtp_url: str
    device_code: str  # sealed
    every: float
    until: float


SIGN_IN = JobType("connections.sign_in", SigningIn)
CHECK = JobType("connections.check", NoArguments)
FEATURE = Feature(
    "connections",
    about=__doc__,
    settings=ConnectionSettings,
    jobs=[CONNECT, SIGN_IN, CHECK, FILE],
    pages=[page.PAGE],
)
