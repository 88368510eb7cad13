"""Panes: shells, commands and agents, each in a terminal of its own."""
