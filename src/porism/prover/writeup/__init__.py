"""What a run leaves for its reader: `solution.md` and `progress.md`."""
