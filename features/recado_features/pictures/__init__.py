"""Make a picture from a description."""

from recado_core.feature import Feature
from recado_core.storage.declared import WorkspaceFolder
from recado_features.pictures.settings import PictureSettings

FOLDER = WorkspaceFolder(
    name="made-pictures", untrusted=True
)  # no one approved what went into them
FEATURE = Feature(
    "pictures", about=__doc__, requires=["documents"], folders=[FOLDER], settings=PictureSettings
)
