"""An MCP server that works the X display of its environment."""

import io
import subprocess

from mcp.server import MCPServer
from mcp.server.mcpserver import Image
from PIL import ImageGrab

server = MCPServer("desktop", log_level="ERROR")


@server.tool()
def screenshot() -> Image:
    """See the screen."""
    ImageGrab.grab().save(saved := io.BytesIO(), "PNG")
    return Image(data=saved.getvalue(), format="png")


@server.tool()
def click(x: int, y: int) -> str:
    """Click there."""
    subprocess.run(["xdotool", "mousemove", "--sync", str(x), str(y), "click", "1"], check=True)
    return "Clicked."


if __name__ == "__main__":
    server.run()
