"""The job that puts a sent mail in Sent, if that could not be done at once."""

from recado_core.handlers import JobType
from recado_core.storage.records import Value


class Unfiled(Value):
    connection: str
    path: str  # under the files folder. It is removed once the mail is filed
    message_id: str


FILE = JobType("mail.file", Unfiled)
