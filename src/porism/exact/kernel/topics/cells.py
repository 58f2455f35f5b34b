"""Open intervals of the real line."""

from dataclasses import dataclass
from fractions import Fraction

from porism.exact.claims.surds import Inexact, NoValue
from porism.exact.claims.terms import Term, make, num
from porism.exact.kernel import intervals

_DERIVATIVES, _HALVINGS = 4, 12


@dataclass(frozen=True)
class Cell:
    """An open interval in which the letter `x` lies. A missing end is infinite."""

    x: Term
    low: Term | None
    high: Term | None
    derivatives: int = _DERIVATIVES
    halvings: int = _HALVINGS

    @property
    def claims(self) -> list[Term]:
        return [make(op, self.x, end) for op, end in (("gt", self.low), ("lt", self.high)) if end is not None]

    @property
    def middle(self) -> Term:
        """A simple rational number inside. The ends must be numbers."""
        low = None if self.low is None else intervals.enclosure(self.low).ends[1]
        high = None if self.high is None else intervals.enclosure(self.high).ends[0]
        if low is None or high is None:
            return num(
                low // 1 + 1 + abs(low) // 1 if low is not None else 0 if high is None else -1 - 2 * abs(high) // 1
            )
        for scale in (1 << bits for bits in range(intervals.BITS)):
            if abs((near := Fraction(round((low + high) / 2 * scale), scale)) - (low + high) / 2) < (high - low) / 4:
                return num(near)
        raise Inexact

    def shows_both_signs(self, term: Term) -> bool:
        """Whether a few values already show that studying the function would be in vain."""
        low, high = (None if end is None else intervals.enclosure(end).ends[0] for end in (self.low, self.high))
        start = low if low is not None else -9 if high is None else high - 18
        step = ((start + 18 if high is None else high) - start) / Fraction(37)
        boxes = ({self.x.name: intervals.exactly(start + step * k)} for k in (1, 6, 12, 18, 24, 30, 36))
        try:
            return {sign for box in boxes for sign in intervals.enclosure(term, box).signs} >= {-1, 1}
        except NoValue:
            return False
