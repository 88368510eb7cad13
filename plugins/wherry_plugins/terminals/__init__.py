"""Terminals, kept by a host process that outlives the engine."""
