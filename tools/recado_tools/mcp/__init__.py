"""Tools from MCP servers. Only `host` imports the SDK."""
