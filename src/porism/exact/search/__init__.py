"""The decision procedures. They use SymPy and z3, so only the child process imports them."""
