"""wherry's kernel. Plugins import `wherry.api`; scripts import `wherry.client`."""

__version__ = "0.1.0"
