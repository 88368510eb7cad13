"""What runs in the built-in agent's pane. The engine imports none of it."""
