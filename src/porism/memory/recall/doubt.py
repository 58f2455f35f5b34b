"""Judges whether the vault has an answer at all."""

from porism.memory.recall.search import Search


def is_weak(search: Search) -> bool:
    return not search.hits or (search.query is not None and max(hit.coverage for hit in search.hits[:3]) < 0.4)
