"""Tools on MCP servers. docs/mcp.md describes them for admins."""
