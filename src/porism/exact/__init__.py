"""The exact engine: reads a statement with a strict grammar, then proves or refutes it without a model."""
