"""How other plugins change a checkout so that a rewind can take it back."""

from wherry_plugins.checkpoints.operations import Rewind, Rewound, rewind
from wherry_plugins.checkpoints.service import Checkpoints

__all__ = ["Checkpoints", "Rewind", "Rewound", "rewind"]
