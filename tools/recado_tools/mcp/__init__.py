"""Tools from MCP servers. Only `host` and `sign_in` import the SDK."""
