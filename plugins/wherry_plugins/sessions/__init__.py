"""Saved conversations, what they cost, and getting them back."""
