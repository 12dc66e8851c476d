"""What research stores."""

from pydantic import Field

from recado_core.identity.ids import AccountId
from recado_core.storage.caches import Cache
from recado_core.storage.collection import Collection, Item, OnForget, OnLink
from recado_core.storage.declared import Backup, Because, Data, WorkspaceFolder
from recado_core.storage.records import Text


class ResearchAnswer(Item):
    """What the buttons under a cited answer need."""

    question: Text
    findings: tuple[str, ...]  # their ids, in the order of their numbers
    options: tuple[Text, ...] = ()
    votes: dict[AccountId, int] = Field(default_factory=dict)
    deepened: bool = False


ANSWERS = Collection(
    name="researched",
    item=ResearchAnswer,
    wording=lambda answer: " · ".join([answer.question, *answer.options]),
    on_forget=OnForget.DELETE,
    on_link=OnLink.FOLLOW_ACCOUNT,
    exported=True,
    most=100,
)
FINDINGS = Cache(
    name="findings",
    seconds=30 * 86_400,
    most_bytes=2 * 2**20,
    wording=lambda file: file.read_text("utf-8"),
    backup=Backup.ALWAYS,
)
FOLDER = WorkspaceFolder(name="research", untrusted=True)
_OF_A_TURN = Because(
    "They belong to the coordinator's turn, and go when that ends or is cancelled."
)
BOARDS = Data(
    name="specialists' notes",
    keys=("findings:*",),
    forget=_OF_A_TURN,
    link=_OF_A_TURN,
    unlink=_OF_A_TURN,
    export=_OF_A_TURN,
    retention=_OF_A_TURN,
    backup=Backup.ALWAYS,
)
