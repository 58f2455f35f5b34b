"""The curator: a model that keeps the notes in `knowledge/` in the background."""
