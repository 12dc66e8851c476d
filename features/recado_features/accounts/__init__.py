"""A person's accounts elsewhere: /connect, their passwords, finding their servers, signing in."""

from recado_core.feature import Feature
from recado_core.handlers import JobType, NoArguments
from recado_core.storage.records import Value
from recado_features.accounts import connection, page, problems, requests
from recado_features.accounts.requests import CONNECT
from recado_features.accounts.settings import ConnectionSettings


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
    "accounts",
    about=__doc__,
    settings=ConnectionSettings,
    data=[connection.DATA, problems.DATA, requests.DATA],
    jobs=[CONNECT, SIGN_IN, CHECK],
    pages=[page.PAGE],
)
