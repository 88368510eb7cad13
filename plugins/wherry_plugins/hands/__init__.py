"""The edit and run tools."""
