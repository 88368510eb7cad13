"""The program that runs in a chat pane. It outlives the engine, like any agent CLI."""
