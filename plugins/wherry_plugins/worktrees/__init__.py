"""Checkouts that wherry makes for agents, and removes only when nothing can be lost."""
