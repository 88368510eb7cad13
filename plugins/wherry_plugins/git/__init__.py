"""Runs the git program, in trusted projects only."""
