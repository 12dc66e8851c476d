"""Telling the model of something that happened outside its conversation."""

from recado_core.handlers import JobType
from recado_core.identity.ids import AccountId
from recado_core.storage.records import Value


class Undone(Value):
    """The job's text says what. The rest finds the request that had done it."""

    account: AccountId
    asked_at: float


UNDONE = JobType("history.undone", Undone)
