"""The speed targets, each measured beside its peer. docs/performance.md has the method."""
