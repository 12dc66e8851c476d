from pathlib import Path

from pydantic import Field, field_validator

from recado_core.settings.fields import Folder, Section


class McpSettings(Section):
    """MCP servers"""

    mcp_config: Folder | None = None
    """A JSON file with `mcpServers`. The default is `mcp.json` in `RECADO_HOME`."""
    mcp_timeout_seconds: float = Field(60, gt=0)
    """How long a server may take over one call."""

    @field_validator("mcp_config")
    @classmethod
    def _check_file(cls, path: Path | None) -> Path | None:
        if path and not path.is_file():
            raise ValueError(f"{path} is not a file")
        return path
