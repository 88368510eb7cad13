"""Redaction for other plugins. It is a plain function, so it cannot be switched off."""

from wherry_plugins.secrets.redaction import redact
from wherry_plugins.secrets.shapes import REDACTED

__all__ = ["REDACTED", "redact"]
