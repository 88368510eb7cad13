"""How other plugins run git."""

from wherry_plugins.git.service import Git, Output

__all__ = ["Git", "Output"]
