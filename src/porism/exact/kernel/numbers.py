"""Extends the exact evaluator to π, logarithms and higher roots: signs by proved intervals, zeros by algebra."""

from functools import reduce

from porism.exact.claims.evaluate import Evaluator, Point, as_term
from porism.exact.claims.surds import Inexact, Number, TooLarge
from porism.exact.claims.terms import PI, Term, num
from porism.exact.kernel.algebra import Algebra
from porism.exact.kernel.conditions import Guard
from porism.exact.kernel.intervals import Interval, enclosure

_BEYOND = (Inexact, TooLarge)


class Calculator(Evaluator):
    def _value(self, term: Term, point: Point) -> Number:
        if term.op not in ("sin", "cos", "tan"):
            return super()._value(term, point)
        self._spend(300)
        angle, algebra = self.closed(term.args[0], point), Algebra()
        self._require_defined(angle)
        (pi,) = algebra.poly(PI).terms
        if any(monomial != pi or 12 * c % 1 for monomial, c in algebra.poly(angle).terms.items()):
            raise Inexact
        cos, sin = (algebra.term(algebra.poly(Term(op, (angle,)))) for op in ("cos", "sin"))
        if algebra.needs:
            raise Inexact
        return Evaluator(work=20_000).value({"cos": cos, "sin": sin, "tan": sin / cos}[term.op], {})

    def sign(self, term: Term, point: Point) -> int:
        try:
            return super().sign(term, point)
        except _BEYOND:
            closed = self.closed(term, point)
        if len(signs := self._interval(closed).signs) == 1:
            return min(signs)
        if self._vanishes(closed):
            return 0
        raise Inexact

    def is_zero(self, term: Term, point: Point) -> bool:
        try:
            return super().is_zero(term, point)
        except _BEYOND:
            closed = self.closed(term, point)
        try:
            if 0 not in self._interval(closed).signs:
                return False
        except _BEYOND:
            # Intervals cannot hold complex or huge values, but algebra may still show that they cancel.
            self._require_defined(closed)
        if self._vanishes(closed):
            return True
        raise Inexact

    def floor(self, term: Term, point: Point) -> int:
        try:
            return super().floor(term, point)
        except Inexact:
            low, high = (end // 1 for end in self._interval(self.closed(term, point)).ends)
        if high - low > 1:
            raise Inexact
        return low if low == high or self.sign(term - high, point) < 0 else high

    def _is_kind(self, claim: Term, point: Point) -> bool:
        try:
            return super()._is_kind(claim, point)
        except Inexact:
            if claim.op not in ("integer", "real"):
                raise
        nearest = self.floor(claim.args[0], point)
        return claim.op == "real" or self.is_zero(claim.args[0] - nearest, point)

    def closed(self, term: Term, point: Point) -> Term:
        """An equal expression without letters, sums or cases, worked out as far as the evaluator can."""
        try:
            return as_term(self.value(term, point))
        except _BEYOND:
            self._spend(20)
        match term.op, term.args:
            case "var" | "member", _:
                raise Inexact
            case "sum" | "prod", (_, _, _, body):
                members = tuple(self.closed(body, inner) for inner in self._indices(term, point))
                return Term("add" if term.op == "sum" else "mul", members) if members else num(int(term.op == "prod"))
            case "cases", _:
                return self.closed(self.branch(term, point), point)
            case "min" | "max", args:
                better = -1 if term.op == "min" else 1
                return self.closed(reduce(lambda a, b: b if self.sign(b - a, point) == better else a, args), point)
        return term.having(self.closed(arg, point) for arg in term.args)

    def _interval(self, closed: Term) -> Interval:
        self._spend(200)
        return enclosure(closed)

    def _require_defined(self, closed: Term) -> None:
        if not all(self.holds(condition.claim, {}) for condition in Guard(self.sequences).conditions(closed)):
            raise Inexact

    def _vanishes(self, closed: Term) -> bool:
        self._spend(5000)
        algebra = Algebra(self.sequences)
        return algebra.equal(closed, num(0)) and all(self.holds(need, {}) for need in algebra.needs)
