"""Proof by exhaustion, where the hypotheses leave only finitely many values."""

import math
from collections.abc import Sequence
from itertools import product

import sympy

from porism.exact.claims import integers
from porism.exact.claims.evaluate import Point, as_term, value
from porism.exact.claims.language import listed, say
from porism.exact.claims.latex import latex, maths
from porism.exact.claims.surds import NoValue, Number
from porism.exact.claims.terms import FALSE, Term, free, names
from porism.exact.claims.wording import sentence, words
from porism.exact.search.algebra import Algebra, Expr, number
from porism.exact.search.bounds import Bounds
from porism.exact.search.closed import Calculator
from porism.exact.search.goal import Goal, Proof, Unsupported
from porism.exact.search.search import belongs
from porism.exact.search.solver import limit

_MAX_CASES = 200_000
Candidates = tuple[Sequence[Number], str]
"""The values a variable can take, and why."""


def _rational_polynomial(expr: Expr, x: Expr) -> Expr:
    if expr.free_symbols != {x} or not expr.is_polynomial(x) or not sympy.Poly(expr, x).domain.is_Numerical:
        raise Unsupported
    polynomial = sympy.Poly(expr, x)
    if not (polynomial.domain.is_ZZ or polynomial.domain.is_QQ) or polynomial.degree() > 40:
        raise Unsupported
    return polynomial


def _roots(variable: Term, equation: Term) -> Candidates:
    algebra = Algebra()
    top = algebra.numerator(algebra.expr(equation.args[0] - equation.args[1]))
    polynomial = _rational_polynomial(top, algebra.expr(variable))
    roots: list[Number] = []
    for factor, _ in polynomial.factor_list()[1]:
        if factor.degree() > 1 and (
            variable.sort in ("integer", "rational") or (variable.sort == "real" and not factor.count_roots())
        ):
            continue
        found = [number(root) for root in sympy.roots(factor)] if factor.degree() in (1, 2, 4) else []
        if algebra.generic or len(found) != factor.degree() or None in found:
            raise Unsupported
        roots += [value(root) for root in found if root]
    roots = [root for root in roots if belongs(root, variable.sort)]
    factored = f"${latex(algebra.term(sympy.factor(top)))} = 0$"
    if not roots:
        restated = say(f", that is {factored},", f"（即 {factored}）") * (factored != words(equation))
        why = say(
            f"{words(equation)}{restated} has no {variable.sort} root", f"{words(equation)} {restated}在给定范围内无根"
        )
        if polynomial.degree() == 2:
            discriminant = maths(algebra.term(polynomial.discriminant()))
            why += say(f" (its discriminant is {discriminant})", f"（判别式为 {discriminant}）")
        return [], why
    among = ", ".join(latex(as_term(root)) for root in roots)
    return roots, say(
        rf"{words(equation)} means {factored}, so ${latex(variable)} \in \{{{among}\}}$",
        rf"{words(equation)} 即 {factored}，故 ${latex(variable)} \in \{{{among}\}}$",
    )


def _from_divisors(variable: Term, claim: Term) -> Candidates:
    """If an + b divides a polynomial in n, it divides a fixed number."""
    algebra = Algebra()
    divisor, multiple = claim.args if claim.op == "divides" else (claim.args[2], claim.args[0] - claim.args[1])
    x = algebra.expr(variable)
    d, n = _rational_polynomial(sympy.expand(algebra.expr(divisor)), x), sympy.expand(algebra.expr(multiple))
    top = sympy.Poly(n, x) if n.is_Integer else _rational_polynomial(n, x)
    if variable.sort != "integer" or d.degree() != 1 or not (d.domain.is_ZZ and top.domain.is_ZZ):
        raise Unsupported
    a, b = map(int, d.all_coeffs())
    fixed = abs(int(top.eval(sympy.Rational(-b, a)) * a ** max(top.degree(), 0)))
    if fixed == 0:
        raise Unsupported
    sizes = [signed for size in integers.divisors(fixed) for signed in (size, -size)]
    why = say(f"{maths(divisor)} must divide ${fixed}$", f"{maths(divisor)} 必整除 ${fixed}$")
    return sorted((size - b) // a for size in sizes if (size - b) % a == 0), why


def _candidates(variable: Term, claims: list[Term], goal: Goal, *, solver: bool) -> Candidates | None:
    for claim in claims:
        if names(claim) == {variable.name} and claim.op in ("eq", "divides", "cong"):
            try:
                return (_roots if claim.op == "eq" else _from_divisors)(variable, claim)
            except (Unsupported, NoValue):
                continue
    if variable.sort != "integer":
        return None
    bounds = Bounds(claims)
    low, high = bounds.low.get(variable.name), bounds.high.get(variable.name)
    plain = low is not None and high is not None
    if solver:
        high = limit(variable, claims, goal, 1) if high is None else high
        low = limit(variable, claims, goal, -1) if low is None and high is not None else low
    if low is None or high is None or high - low > _MAX_CASES:
        return None
    span = rf"${low} \le {latex(variable)} \le {high}$"
    return range(int(low), int(high) + 1), span if plain else say(
        f"{span} (a bound from the z3 solver)", f"{span}（此界由 z3 求解器给出）"
    )


def all_points(claims: list[Term], goal: Goal, *, solver: bool) -> tuple[list[Point], str] | None:
    """Every point at which the claims hold, and why no other value needs trying."""
    variables, columns, reasons = free(*claims), [], []
    for variable in variables:
        if (found := _candidates(variable, claims, goal, solver=solver)) is None:
            return None
        columns.append(found[0])
        reasons.append(found[1])
    if not variables or (size := math.prod(map(len, columns))) > _MAX_CASES:
        return None
    calculator, points = Calculator(goal.sequences, work=4_000_000), []
    for values in product(*columns):
        goal.seconds(0)
        point: Point = {variable.name: x for variable, x in zip(variables, values, strict=True)}
        try:
            if all(calculator.holds(claim, point) for claim in claims):
                points.append(point)
        except NoValue:
            return None
    checked = say(
        f" That leaves {size:,} case{'s' * (size != 1)}, checked by exact computation.",
        f"对这 {size} 种情形逐一精确验算。",
    )
    return points, sentence(say("here ", "此时 ") + listed(reasons)) + checked * (size > 0)


def by_cases(goal: Goal, *, solver: bool = False) -> Proof | None:
    found = all_points(goal.failure, goal, solver=solver)
    if found is None or found[0]:
        return None
    if goal.claim == FALSE:
        return Proof("cases", found[1] + say(" No value meets all the conditions.", "没有满足全部条件的取值。"))
    supposing = say("Consider a case in which the claim fails. ", "考虑使结论不成立的情形。")
    return Proof("cases", supposing + found[1] + say(" There is no such case.", "这样的情形不存在。"))
