"""Draw a chart."""

from recado_core.feature import Feature
from recado_core.storage.declared import WorkspaceFolder

FOLDER = WorkspaceFolder(name="made-charts", untrusted=True)  # no one approved what went into them
FEATURE = Feature("charts", about=__doc__, requires=["documents"], folders=[FOLDER])
