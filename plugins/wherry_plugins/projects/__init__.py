"""Which project a folder belongs to, and whether the person trusts it."""
