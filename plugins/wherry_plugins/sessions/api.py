"""The hook through which an adapter makes its CLI's saved conversations known."""

from wherry_plugins.sessions.records import (
    Message,
    Speaker,
    Summary,
    Tokens,
    Transcripts,
    wherry_transcripts,
)

__all__ = ["Message", "Speaker", "Summary", "Tokens", "Transcripts", "wherry_transcripts"]
