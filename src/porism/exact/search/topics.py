"""The finders for topics that have kernel rules of their own. They are asked before the general search."""

from collections.abc import Callable

from porism.exact.claims.certificate import Settlement
from porism.exact.claims.problem import Problem

Finder = Callable[[Problem], Settlement | None]
"""Returns None if the problem is not of its topic. It may raise `Unsettled`, with the reason."""

FINDERS: tuple[Finder, ...] = ()
