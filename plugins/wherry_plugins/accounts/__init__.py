"""Several sign-ins for one agent CLI, their usage windows, and carrying on after a limit."""
