"""The built-in agent. `program` runs in its pane, and the rest in the engine."""
