"""Estimates with 95% confidence intervals."""

import math
import random
from collections.abc import Sequence
from statistics import NormalDist, fmean

from pydantic import BaseModel

_Z = NormalDist().inv_cdf(0.975)
_RESAMPLES = 2000
_FEWEST_FOR_BOOTSTRAP = 5


class Estimate(BaseModel):
    """`value` is None with nothing to count, and the bounds are None with too little."""

    value: float | None = None
    low: float | None = None
    high: float | None = None
    count: int | None = None
    """For a rate: how many of the `total`."""
    total: int = 0


def rate(count: int, total: int) -> Estimate:
    """Wilson's interval, which stays honest for few items and for rates near 0 or 1."""
    if not total:
        return Estimate(count=0)
    centre = (count + _Z**2 / 2) / (total + _Z**2)
    spread = _Z * math.sqrt(count * (total - count) / total + _Z**2 / 4) / (total + _Z**2)
    low, high = centre - spread if count else 0, centre + spread if count < total else 1
    return Estimate(value=count / total, low=low, high=high, count=count, total=total)


def mean(values: Sequence[float]) -> Estimate:
    """A percentile bootstrap: costs are too skewed for a normal interval, which would reach below zero."""
    if len(values) < _FEWEST_FOR_BOOTSTRAP:
        return Estimate(value=fmean(values) if values else None, total=len(values))
    chance, tail = random.Random(0), _RESAMPLES // 40
    means = sorted(fmean(chance.choices(values, k=len(values))) for _ in range(_RESAMPLES))
    return Estimate(value=fmean(values), low=means[tail], high=means[-tail - 1], total=len(values))
