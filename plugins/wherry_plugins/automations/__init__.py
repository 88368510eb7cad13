"""Prompts and commands that run on a schedule, once, or while the person is away."""
