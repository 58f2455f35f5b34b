"""Expressions as SymPy rational functions of atoms, so that an identity is a numerator that expands to zero.

An atom is a variable or anything opaque: 2^n, n!, a sum. Nothing here relies on SymPy's heuristic `simplify`.
"""

from collections.abc import Iterable
from fractions import Fraction
from typing import Any

import sympy

from porism.exact.claims.domains import sort_of
from porism.exact.claims.evaluate import Evaluator, as_term, constant
from porism.exact.claims.surds import Inexact, NoValue, TooLarge
from porism.exact.claims.terms import EULER, IMAGINARY, PI, Term, free, joined, make, num, substitute
from porism.exact.search.bounds import Bounds
from porism.exact.search.goal import Unsupported

Expr = Any
_MAX_DEGREE = 200
_MAX_UNROLLED = 200
_CONSTANTS = {PI: sympy.pi, EULER: sympy.E, IMAGINARY: sympy.I}
_FUNCTIONS = {"sin": sympy.sin, "cos": sympy.cos, "tan": sympy.tan}


class Algebra:
    def __init__(self, hypotheses: Iterable[Term] = ()) -> None:
        self.bounds = Bounds(hypotheses)
        self.atoms: dict[Expr, Term] = {}
        self._symbols: dict[object, Expr] = {}
        self._signs: set[Expr] = set()
        self.generic = False
        """Whether a step such as x^(n-1) = x^n / x was used, which keeps identities but not single equations true."""

    def _atom(self, key: object, term: Term, **assumptions: bool) -> Expr:
        if key not in self._symbols:
            name = term.name if term.op == "var" else f"~{len(self._symbols):03}"
            self._symbols[key] = sympy.Symbol(name, **assumptions)
            self.atoms[self._symbols[key]] = term
        return self._symbols[key]

    def expr(self, term: Term) -> Expr:
        if term.args and not free(term) and (exact := self._closed(term)) is not None:
            return exact
        match term.op, term.args:
            case "num", _:
                return sympy.Rational(term.value.numerator, term.value.denominator)
            case "var", _:
                signs = {"positive": True} if term.name in self.bounds.positive else {}
                return self._atom(term, term, **(signs | {"real": True} if term.sort != "complex" else {}))
            case "add" | "mul", args:
                return (sympy.Add if term.op == "add" else sympy.Mul)(*map(self.expr, args))
            case "neg", (inner,):
                return -self.expr(inner)
            case "div", (top, bottom):
                return self.expr(top) / self._nonzero(self.expr(bottom))
            case "pow", (base, exponent):
                return self._power(base, exponent)
            case "root", (x, degree) if (d := constant(degree)) and (d % 2 == 0 or self.expr(x).is_positive):
                return sympy.root(self.expr(x), d)
            case "root", (x, degree) if (d := constant(degree)) and self.expr(x).is_negative:
                return -sympy.root(-self.expr(x), d)
            case "abs", (inner,) if sort_of(inner) != "complex":
                return sympy.Abs(self.expr(inner))
            case "log", (x, base):
                top, bottom = (sympy.expand_log(sympy.log(self.expr(side)), factor=True) for side in (x, base))
                return _prime_logs(top) / self._nonzero(_prime_logs(bottom))
            case "factorial", (inner,):
                return self._factorial(self.expr(inner))
            case "binom", (top, bottom):
                return self._binomial(self.expr(top), self.expr(bottom))
            case "sum" | "prod", (index, first, last, body):
                length = sympy.expand(self.expr(last - first + 1))
                if length.is_Integer and 0 <= length <= _MAX_UNROLLED:
                    members = (self.expr(substitute(body, {index.name: first + at})) for at in range(length))
                    return (sympy.Add if term.op == "sum" else sympy.Mul)(*members)
            case "cases", (_, value):
                return self.expr(value)
            case op, (inner,) if op in _FUNCTIONS:
                return _FUNCTIONS[op](self.expr(inner))
        if term in _CONSTANTS:
            return _CONSTANTS[term]
        plain = term.op not in ("sum", "prod", "cases")
        key = (term.op, term.name, *(sympy.expand(self.expr(arg)) for arg in term.args)) if plain else term
        return self._atom(key, term)

    def _closed(self, term: Term) -> Expr | None:
        try:
            value = Evaluator(work=50_000).value(term, {})
        except Inexact:
            return None
        except TooLarge:
            return self._atom(term, term) if term.op in ("pow", "factorial", "binom") else None
        except NoValue as error:
            raise Unsupported from error
        pieces = value.terms if hasattr(value, "terms") else [(1, value)]
        return sympy.Add(*(sympy.Rational(c.numerator, c.denominator) * sympy.sqrt(r) for r, c in pieces))

    def _nonzero(self, expr: Expr) -> Expr:
        if expr == 0:
            raise Unsupported
        return expr

    def _power(self, base: Term, exponent: Term) -> Expr:
        b, e = self.expr(base), sympy.expand(self.expr(exponent))
        if e.is_Rational:
            if max(abs(e.p), e.q) > _MAX_DEGREE:
                return self._atom(("pow", b, e), base**exponent)
            return (self._nonzero(b) if e < 0 else b) ** e
        if base == EULER:
            return sympy.exp(e)
        whole = sort_of(exponent) == "integer"
        shift, rest = e.as_coeff_Add()
        pieces = [piece.as_coeff_Mul() for piece in sympy.Add.make_args(rest)]
        if b == 0 or not all(c.is_Integer and abs(c) <= _MAX_DEGREE for c in (shift, *(c for c, _ in pieces))):
            return self._atom(("pow", sympy.expand(b), e), base**exponent)
        self.generic |= not b.is_Rational and min(shift, *(c for c, _ in pieces)) < 0
        result = b**shift
        for factor, times in _factors(b, whole=whole):
            for count, piece in pieces:
                known = {"positive": True} if factor.is_positive and piece.is_real else {}
                atom = self._atom(("pow", factor, piece), self.term(factor) ** self.term(piece), **known)
                if factor == -1 and whole:
                    self._signs.add(atom)
                result *= atom ** (count * times)
        return result

    def _factorial(self, n: Expr) -> Expr:
        shift, rest = sympy.expand(n).as_coeff_Add()
        if not shift.is_Integer or abs(shift) > _MAX_DEGREE or (rest == 0 and shift < 0):
            raise Unsupported
        if rest == 0:
            return sympy.factorial(shift)
        self.generic |= shift != 0
        atom = self._atom(("factorial", rest), make("factorial", self.term(rest)))
        rising, falling = range(1, shift + 1), range(shift + 1, 1)
        return atom * sympy.Mul(*(rest + j for j in rising)) / sympy.Mul(*(rest + j for j in falling))

    def _binomial(self, n: Expr, k: Expr) -> Expr:
        for small in (sympy.expand(k), sympy.expand(n - k)):
            if small.is_Integer and 0 <= small <= 30:
                return sympy.Mul(*(n - j for j in range(small))) / sympy.factorial(small)
        self.generic = True
        return self._factorial(n) / (self._factorial(k) * self._factorial(n - k))

    def numerator(self, expr: Expr) -> Expr:
        """The expanded numerator over a common denominator."""
        if expr.has(*_FUNCTIONS.values()):
            expr = sympy.expand(expr.rewrite(list(_FUNCTIONS.values()), sympy.exp))
        top = sympy.expand(sympy.together(expr).as_numer_denom()[0])
        return top.replace(lambda e: e.is_Pow and e.base in self._signs, lambda e: e.base ** (e.exp % 2))

    def is_zero(self, term: Term) -> bool:
        """True only if the expression is zero wherever it is defined."""
        return bool(self.numerator(self.expr(term)) == 0)

    def tidy(self, term: Term) -> Term:
        """An equal expression in a standard form, for showing."""
        expr = self.expr(term)
        fraction = sympy.together(expr).as_numer_denom()[1].free_symbols
        return self.term(sympy.factor(expr) if fraction else sympy.expand(expr))

    def term(self, expr: Expr) -> Term:
        if expr in self.atoms:
            return self.atoms[expr]
        if expr.is_Rational:
            return num(Fraction(expr.p, expr.q))
        if expr.is_Add:
            return joined("add", map(self.term, expr.as_ordered_terms()))
        if expr.is_Mul or (expr.is_Pow and expr.exp.is_negative and expr.exp.is_Rational):
            return self._quotient(expr)
        if expr.is_Pow:
            is_root = expr.exp.is_Rational and expr.exp.p == 1
            return (
                make("root", self.term(expr.base), expr.exp.q)
                if is_root
                else self.term(expr.base) ** self.term(expr.exp)
            )
        for term, value in _CONSTANTS.items():
            if expr == value:
                return term
        for op, function in {**_FUNCTIONS, "abs": sympy.Abs, "log": sympy.log, "exp": sympy.exp}.items():
            if expr.func == function:
                x = self.term(expr.args[0])
                return EULER**x if op == "exp" else make(op, x, EULER) if op == "log" else make(op, x)
        raise Unsupported

    def _quotient(self, expr: Expr) -> Term:
        coefficient, _ = expr.as_coeff_Mul()
        top, bottom = [num(abs(coefficient.p))] * (abs(coefficient.p) != 1), [num(coefficient.q)] * (coefficient.q != 1)
        for factor in expr.as_ordered_factors():
            if factor.is_Pow and factor.exp.is_Rational and factor.exp < 0:
                bottom.append(self.term(1 / factor))
            elif not factor.is_Rational:
                top.append(self.term(factor))
        size = joined("mul", top or [num(1)])
        size = size / joined("mul", bottom) if bottom else size
        return -size if coefficient < 0 else size


def _factors(base: Expr, *, whole: bool) -> list[tuple[Expr, int]]:
    """A power's base as a product. (ab)^x = a^x b^x needs an integer x, or positive a and b."""
    found: list[tuple[Expr, int]] = []
    pieces = sympy.Mul.make_args(sympy.factor(base) if base.free_symbols else base)
    if not whole and not all(piece.is_positive for piece in pieces):
        return [(sympy.expand(base), 1)]
    for piece in pieces:
        if piece.is_Rational and max(abs(piece.p), piece.q) < 10**12:
            found += [(sympy.Integer(prime), times) for prime, times in sympy.factorrat(piece).items()]
        elif piece.is_Pow and piece.exp.is_Integer and (whole or piece.base.is_positive):
            found.append((piece.base, int(piece.exp)))
        else:
            found.append((piece, 1))
    return found


def _prime_logs(expr: Expr) -> Expr:
    return expr.replace(
        lambda e: e.func == sympy.log and e.args[0].is_Rational and 0 < e.args[0].p * e.args[0].q < 10**12,
        lambda e: sympy.Add(*(times * sympy.log(prime) for prime, times in sympy.factorrat(e.args[0]).items())),
    )


def number(expr: Expr) -> Term | None:
    """A closed SymPy expression in the evaluator's standard form, if it has one."""
    try:
        return as_term(Evaluator(work=50_000).value(Algebra().term(expr), {}))
    except (NoValue, Unsupported):
        return None
