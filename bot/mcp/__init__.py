"""Groundwork for Claude and other MCP clients. Only `server` imports the SDK."""
