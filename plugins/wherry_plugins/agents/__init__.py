"""Agent CLIs in panes: finding them, starting them, and knowing what they are doing."""
