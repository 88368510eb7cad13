"""The terminal host: PTYs and their screens, on one thread.

Replacing this process ends every pane, so it stays small and loads no plugins. It uses a bare
selector in place of trio: its work is one read and one feed a wake-up, and a scheduler's own cost
would be as much again.
"""
