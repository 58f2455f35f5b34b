"""The MCP server behind `porism mcp`."""
