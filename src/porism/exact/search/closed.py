"""Extends the exact evaluator to π, logarithms and higher roots: signs by interval arithmetic, zeros by algebra."""

from functools import reduce
from typing import Any

import sympy
from mpmath import iv
from sympy.polys.polyerrors import BasePolynomialError

from porism.exact.claims import surds
from porism.exact.claims.evaluate import Evaluator, Point, as_term
from porism.exact.claims.surds import Inexact, NoValue, Number, TooLarge, Undefined
from porism.exact.claims.terms import Term, make, num, substitute
from porism.exact.search.algebra import Algebra, Expr, number
from porism.exact.search.conditions import Guard
from porism.exact.search.goal import Unsupported

Interval = Any
_PRECISION = 400
_BEYOND = (Inexact, TooLarge)


class Calculator(Evaluator):
    def sign(self, term: Term, point: Point) -> int:
        try:
            return super().sign(term, point)
        except _BEYOND:
            box = self.interval(term, point)
        if 0 not in box:
            return 1 if box.a > 0 else -1
        if self._vanishes(term, point):
            return 0
        raise Inexact

    def is_zero(self, term: Term, point: Point) -> bool:
        try:
            return super().is_zero(term, point)
        except _BEYOND:
            pass
        try:
            return self.sign(term, point) == 0
        except Inexact:
            # Intervals cannot hold complex values, but algebra may still show that they cancel.
            defined = all(self.holds(c.claim, point) for c in Guard(self.sequences).conditions(term))
            if defined and self._vanishes(term, point):
                return True
            raise

    def floor(self, term: Term, point: Point) -> int:
        try:
            return super().floor(term, point)
        except Inexact:
            box = self.interval(term, point)
        if not abs(box).b < 10**80:
            raise TooLarge
        nearest = int(box.mid.a + (0.5 if box.a > 0 else -0.5))
        if not abs(box - nearest).b < 1:
            raise Inexact
        return nearest - (self.sign(term - nearest, point) < 0)

    def _is_kind(self, claim: Term, point: Point) -> bool:
        try:
            return super()._is_kind(claim, point)
        except Inexact:
            if claim.op not in ("integer", "rational", "real"):
                raise
        term = claim.args[0]
        self.interval(term, point)
        if claim.op == "rational":
            return bool(sympy.degree(self.minimal_polynomial(term, point)) == 1)
        return claim.op == "real" or self.sign(term - self.floor(term, point), point) == 0

    def minimal_polynomial(self, term: Term, point: Point) -> Expr:
        expr = self._expr(term, point)[1]
        if expr.free_symbols or expr.has(sympy.log, sympy.E) or sympy.count_ops(expr) > 60:
            raise Inexact
        try:
            return sympy.minimal_polynomial(expr, sympy.Symbol("t"))
        except (BasePolynomialError, NotImplementedError) as error:
            raise Inexact from error

    def _expr(self, term: Term, point: Point) -> tuple[Algebra, Expr]:
        self._spend(5000)
        algebra = Algebra()
        try:
            return algebra, algebra.expr(substitute(term, {name: as_term(value) for name, value in point.items()}))
        except Unsupported as error:
            raise Inexact from error

    def _vanishes(self, term: Term, point: Point) -> bool:
        algebra, expr = self._expr(term, point)
        return bool(algebra.numerator(expr) == 0 or self.minimal_polynomial(term, point).is_Symbol)

    def simplest(self, term: Term) -> Term:
        """The value of a closed expression, if it is a fraction or is made of square roots."""
        try:
            return as_term(self.value(term, {}))
        except Inexact:
            guess = sympy.Rational(str(float(self.interval(term, {}).mid.a))).limit_denominator(10**5)
        for candidate in (number(guess), number(sympy.expand(self._expr(term, {})[1]))):
            if candidate and self.is_zero(term - candidate, {}):
                return candidate
        raise Inexact

    def interval(self, term: Term, point: Point) -> Interval:
        """An interval that certainly holds the value. Getting one shows that the value is defined and real."""
        iv.prec = _PRECISION
        self._spend(20)
        try:
            return _enclosure(Evaluator.value(self, term, point))
        except _BEYOND:
            self._spend(0)
        if term.op in ("sum", "prod"):
            boxes = [self.interval(term.args[3], inner) for inner in self._indices(term, point)]
            return reduce(lambda a, b: a + b if term.op == "sum" else a * b, boxes)
        if term.op in ("pi", "euler"):
            return +(iv.pi if term.op == "pi" else iv.e)
        if term.op in ("pow", "root"):
            return self._power_interval(term, point)
        if term.op == "cases":
            chosen = [v for test, v in zip(term.args[::2], term.args[1::2], strict=True) if self.holds(test, point)]
            return self.interval(chosen[0], point)
        if term.op not in ("add", "mul", "neg", "div", "abs", "log", "sin", "cos", "tan"):
            raise Inexact
        return _applied(term.op, [self.interval(arg, point) for arg in term.args])

    def _power_interval(self, term: Term, point: Point) -> Interval:
        base = self.interval(term.args[0], point)
        try:
            whole = self.whole(term.args[1], point)
        except NoValue:
            whole = None
        if term.op == "root" and (whole is None or whole < 1):
            raise Inexact
        if term.op == "root" and base.b < 0:
            if (whole or 0) % 2 == 0:
                raise Undefined
            return -self.interval(make("root", -term.args[0], term.args[1]), point)
        if term.op == "pow" and whole is not None and abs(whole) < 10**6 and (whole > 0 or 0 not in base):
            return base**whole
        exponent = self.interval(term.args[1] if term.op == "pow" else num(1) / term.args[1], point)
        if not base.a > 0:
            raise Inexact
        if not abs(logarithm := exponent * iv.log(base)).b < iv.mpf(2) ** 4000:
            raise TooLarge
        return iv.exp(logarithm)


def _enclosure(value: Number) -> Interval:
    if not surds.is_real(value):
        raise Inexact
    return sum(iv.mpf(c.numerator) / iv.mpf(c.denominator) * iv.sqrt(r) for r, c in surds.terms_of(value))


def _applied(op: str, boxes: list[Interval]) -> Interval:
    x = boxes[0]
    if op in ("add", "mul"):
        return reduce(lambda a, b: a + b if op == "add" else a * b, boxes)
    if op in ("neg", "abs"):
        return -x if op == "neg" else abs(x)
    if op in ("sin", "cos", "tan") and not abs(x).b < 10**50:
        raise TooLarge
    if op in ("sin", "cos"):
        return iv.sin(x) if op == "sin" else iv.cos(x)
    if op == "log" and not all(box.a > 0 for box in boxes):
        raise Inexact
    top, bottom = (iv.sin(x), iv.cos(x)) if op == "tan" else map(iv.log, boxes) if op == "log" else boxes
    if 0 in bottom:
        raise Inexact
    return top / bottom
