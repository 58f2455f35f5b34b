"""The chat agent, and the place where prover and memory meet."""
