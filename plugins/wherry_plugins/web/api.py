"""Opening the web app from another frontend."""

from wherry_plugins.web.browser import show

__all__ = ["show"]
