"""The verbs as MCP tools."""
