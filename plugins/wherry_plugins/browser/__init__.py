"""A browser for agents: free on the project's dev servers, and asking anywhere else."""
