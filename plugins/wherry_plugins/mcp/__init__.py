"""Offers wherry's operations to agents over MCP."""
