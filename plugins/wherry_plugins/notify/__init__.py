"""Runs a command of yours when an agent needs you, or has finished."""
