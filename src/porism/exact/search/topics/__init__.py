"""The finders for topics that have kernel rules of their own. They are asked before the general search."""

from porism.exact.search.topics.exercises import exercise

FINDERS = (exercise,)
"""Each returns None if the problem is not of its topic. It may raise `Unsettled`, with the reason."""
