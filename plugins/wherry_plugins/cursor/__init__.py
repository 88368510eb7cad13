"""The adapter for Cursor's CLI."""
