"""Make a PDF, a Word file or a workbook; fill in a PDF form."""

from recado_core.feature import Feature
from recado_core.storage.declared import WorkspaceFolder

FOLDER = WorkspaceFolder(
    name="made-documents", untrusted=True
)  # no one approved what went into them
FEATURE = Feature("documents", about=__doc__, folders=[FOLDER])
