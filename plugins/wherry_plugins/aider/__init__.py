"""The adapter for Aider."""
