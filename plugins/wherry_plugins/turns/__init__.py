"""Turns: messages to agents, delivered only at an empty input box, and proved."""
