"""The real agent CLIs, each set up in a sandbox as a signed-in user would have it."""
