"""How other plugins get a worktree for an agent, and give it back."""

from wherry_plugins.worktrees.records import Released, Worktree
from wherry_plugins.worktrees.service import Worktrees

__all__ = ["Released", "Worktree", "Worktrees"]
