"""The finders for topics that have kernel rules of their own. They are asked before the general search."""

from porism.exact.search.topics.exercises import exercise, inequality

FINDERS = (exercise, inequality)
"""Each returns None if the problem is not of its topic. It may raise `Unsettled`, with the reason."""
