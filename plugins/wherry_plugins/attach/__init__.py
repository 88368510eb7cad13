"""The simplest frontend: one pane of this project, in this terminal."""
