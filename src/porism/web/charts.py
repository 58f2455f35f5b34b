"""Where the marks of a chart go. Templates draw them as SVG."""

from collections.abc import Sequence
from dataclasses import dataclass

WIDTH, HEIGHT = 300, 64
_STEPS = 150


@dataclass(frozen=True)
class Climb:
    """A total that grows over time."""

    path: str
    start: float
    end: float


def climb(points: Sequence[tuple[float, float]]) -> Climb | None:
    if len(points) < 2:
        return None
    start, end, top = points[0][0], points[-1][0], max(total for _, total in points)
    if end <= start or top <= 0:
        return None
    kept = [*points[:: len(points) // _STEPS + 1], points[-1]]
    steps = (f"H{(time - start) / (end - start) * WIDTH:.1f}V{(1 - total / top) * HEIGHT:.1f}" for time, total in kept)
    return Climb(f"M0 {HEIGHT}{''.join(steps)}", start, end)
