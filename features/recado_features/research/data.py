"""What research stores."""

from recado_core.storage.declared import Backup, Because, Data, WorkspaceFolder

FOLDER = WorkspaceFolder(name="research", untrusted=True)
_OF_A_TURN = Because(
    "They belong to the coordinator's turn, and go when that ends or is cancelled."
)
DATA = Data(
    name="findings",
    keys=("findings:*",),
    forget=_OF_A_TURN,
    link=_OF_A_TURN,
    unlink=_OF_A_TURN,
    export=_OF_A_TURN,
    retention=_OF_A_TURN,
    backup=Backup.ALWAYS,
)
