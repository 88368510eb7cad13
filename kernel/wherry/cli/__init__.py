"""The `wherry` command. It derives from the engine's catalogue, and imports no plugin or trio."""
