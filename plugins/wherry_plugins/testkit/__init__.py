"""A kit for testing wherry and its plugins as a user would meet them. See docs/testing.md."""
