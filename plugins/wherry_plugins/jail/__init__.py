"""Runs a command over a throwaway view of a checkout."""
