"""One inbox for what waits for the person: policy's questions, and the agents' own."""
