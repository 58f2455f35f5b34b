"""Elementary expressions to SymPy and back. Nothing here is trusted."""

from collections.abc import Iterable
from fractions import Fraction
from typing import Any

import sympy as sp

from porism.exact.claims.surds import Inexact
from porism.exact.claims.terms import EULER, IMAGINARY, PI, Term, joined, make, num, var

Expr = Any
_CONSTANTS = {PI: sp.pi, EULER: sp.E, IMAGINARY: sp.I, Term("infinity"): sp.oo}
_FUNCTIONS = {"sin": sp.sin, "cos": sp.cos, "tan": sp.tan, "arcsin": sp.asin, "arccos": sp.acos, "arctan": sp.atan}
_FUNCTIONS |= {"abs": sp.Abs, "factorial": sp.factorial, "binom": sp.binomial, "floor": sp.floor}
_OPERATIONS = {"add": sp.Add, "mul": sp.Mul, "pow": sp.Pow, "neg": lambda a: -a, "div": lambda a, b: a / b}
_OPERATIONS |= {"root": lambda a, b: a ** (1 / b), "log": lambda a, b: sp.log(a) / sp.log(b), **_FUNCTIONS}
_NAMES = {function: name for name, function in _FUNCTIONS.items()}


def symbolic(term: Term, given: Iterable[Term] = ()) -> Expr:
    """Of the conditions `given`, SymPy is told those that make a letter positive."""
    pairs = [c.args if c.op[0] == "g" else c.args[::-1] for c in given if c.op in ("gt", "ge", "lt", "le")]
    positive = {big for big, small in pairs if small.op == "num" and small.value >= 0}

    def convert(part: Term) -> Expr:
        if part.op == "num":
            return sp.Rational(part.value.numerator, part.value.denominator)
        if part.op == "var":
            return sp.Symbol(part.name, **{part.sort: True}, **({"positive": True} if part in positive else {}))
        if part in _CONSTANTS:
            return _CONSTANTS[part]
        if part.op not in _OPERATIONS:
            raise Inexact
        return _OPERATIONS[part.op](*map(convert, part.args))

    return convert(term)


def term_of(expr: Expr) -> Term:
    """Raises `Inexact` for what is not elementary."""
    if expr.is_Rational:
        return num(Fraction(expr.p, expr.q))
    if expr.is_Symbol:
        return var(expr.name, "integer" if expr.is_integer else "real")
    if constant := next((term for term, value in _CONSTANTS.items() if value == expr), None):
        return constant
    if expr.is_Add:
        return joined("add", map(term_of, expr.as_ordered_terms()))
    if expr.is_Mul and expr.as_coeff_Mul()[0] < 0:
        return -term_of(-expr)
    if (expr.is_Mul or expr.is_Pow) and (fraction := sp.fraction(expr, exact=True))[1] != 1:
        return term_of(sp.Mul(*fraction[0].args) if fraction[0].is_Mul else fraction[0]) / term_of(fraction[1])
    if expr.is_Mul:
        return joined("mul", map(term_of, expr.as_ordered_factors()))
    if expr.is_Pow and expr.exp.is_Rational and expr.exp.q > 1:
        root = make("root", term_of(expr.base), expr.exp.q)
        return root if expr.exp.p == 1 else root ** int(expr.exp.p)
    if expr.is_Pow or expr.func == sp.exp:
        return term_of(expr.base) ** term_of(expr.exp)
    if expr.func == sp.log:
        return make("log", term_of(expr.args[0]), EULER)
    if expr.func in _NAMES:
        return make(_NAMES[expr.func], *map(term_of, expr.args))
    for kind, into in (((sp.asinh, sp.acosh, sp.atanh), sp.log), ((sp.sinh, sp.cosh, sp.tanh), sp.exp)):
        if expr.func in kind:
            return term_of(expr.rewrite(into))
    if expr.func in (sp.sec, sp.csc, sp.cot):
        angle = term_of(expr.args[0])
        return (make("cos", angle) if expr.func == sp.cot else num(1)) / make(
            "cos" if expr.func == sp.sec else "sin", angle
        )
    raise Inexact
