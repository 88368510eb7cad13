"""wherry's adapter for OpenCode."""
