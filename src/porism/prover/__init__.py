"""From `problem.md` to `solution.md`: the workspace, its library, workers, the orchestrator and the curator."""
