"""The time that is left for the statement in hand."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from typing import TypeVar

from porism.exact.decision import OutOfTime


@dataclass(frozen=True)
class _Clock:
    deadline: float
    wall: float
    processor: float


_clock: ContextVar[_Clock | None] = ContextVar("clock", default=None)
_allowance: ContextVar[float] = ContextVar("allowance", default=float("inf"))
T = TypeVar("T")


class _Spent(Exception):
    """An attempt has used its share of processor time."""


@contextmanager
def until(deadline: float) -> Iterator[None]:
    """Searches inside end at this value of `time.monotonic()`."""
    token = _clock.set(_Clock(deadline, time.monotonic(), time.process_time()))
    try:
        yield
    finally:
        _clock.reset(token)


def seconds(wanted: float = 0) -> float:
    """How long the next step may take: longer on a busy machine, so that load seldom changes a verdict.

    Raises `OutOfTime` once the deadline has passed.
    """
    if time.process_time() > _allowance.get():
        raise _Spent
    if (clock := _clock.get()) is None:
        return wanted
    if (left := clock.deadline - time.monotonic()) <= 0:
        raise OutOfTime
    waited, worked = time.monotonic() - clock.wall, time.process_time() - clock.processor
    return min(wanted * max(1, (waited + 0.05) / (worked + 0.05)), left)


def attempt(share: float, search: Callable[[], T | None]) -> T | None:
    """What the search finds in `share` seconds of processor time, or None."""
    end = time.process_time() + share
    outer = _allowance.get()
    token = _allowance.set(min(end, outer))
    try:
        return search()
    except _Spent:
        if outer <= end:
            raise
        return None
    finally:
        _allowance.reset(token)
