from pathlib import Path
from typing import Annotated

from pydantic import Field, field_validator
from pydantic_settings import NoDecode

from recado_core.settings.fields import CommaSeparated, Folder, Section


class ToolSettings(Section):
    """Files, the shell and skills"""

    allowed_directories: Annotated[list[Folder], NoDecode, CommaSeparated] = Field(
        default_factory=list
    )
    """Folders beyond the workspace that owners' file tools and shell may read and write."""
    approve_writes: bool = True
    """Ask before writing or editing a file."""
    approve_commands: bool = True
    """Ask before running a command."""
    unsandboxed_shell: bool = False
    """Where there is no sandbox, run commands anyway, with all of this user's rights."""
    command_timeout_seconds: float = Field(120, gt=0)
    """How long a command may run."""
    command_memory_mb: int = Field(2048, ge=16)
    """Memory for each process of a command."""
    skills_directories: Annotated[list[Folder], NoDecode, CommaSeparated] = Field(
        default_factory=list
    )
    """Folders of skills, besides `RECADO_HOME/skills`."""

    @field_validator("allowed_directories")
    @classmethod
    def _check_folders(cls, folders: list[Path]) -> list[Path]:
        for folder in folders:
            if not folder.is_dir():
                raise ValueError(f"{folder} is not a folder. Create it, or remove it from the list")
        return folders
