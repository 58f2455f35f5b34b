"""Divisibility by an expression, which no table of residues can settle."""

import sympy

from porism.exact.claims.language import say
from porism.exact.claims.latex import latex, maths
from porism.exact.claims.terms import Term, free, make, names, substitute, walk
from porism.exact.search.algebra import Algebra
from porism.exact.search.goal import Goal, Proof


def by_factor(goal: Goal) -> Proof | None:
    """Divisibility by an expression: a polynomial quotient, or a value that vanishes with the divisor."""
    if goal.claim.op not in ("divides", "cong"):
        return None
    args = goal.claim.args
    divisor, multiple = args if goal.claim.op == "divides" else (args[2], args[0] - args[1])
    algebra = Algebra(goal.hypotheses)
    if not all(map(algebra.bounds.whole, (divisor, multiple))) or (d := algebra.expr(divisor)) == 0:
        return None
    quotient = sympy.cancel(algebra.expr(multiple) / d)
    if not algebra.generic and algebra.bounds.whole(shown := algebra.term(sympy.expand(quotient))):
        line = f"$${latex(multiple)} = {latex(divisor * shown)}$$"
        return Proof(
            "factorisation", line + say("\n\nand the second factor is an integer.", "\n\n其中第二个因式是整数。")
        )
    return _by_vanishing(divisor, multiple, algebra)


def _by_vanishing(divisor: Term, multiple: Term, algebra: Algebra) -> Proof | None:
    powers = [part for part in walk(multiple) if part.op == "pow"]
    if any(part.op not in ("num", "var", "add", "mul", "neg", "pow") for part in walk(multiple)):
        return None
    for x in free(divisor):
        slope = sympy.expand(algebra.expr(substitute(divisor, {x.name: x + 1}) - divisor))
        if slope in (1, -1) and x.name not in names(*(power.args[1] for power in powers)):
            root = algebra.tidy(x - divisor * int(slope))
            if x.name not in names(root) and algebra.is_zero(substitute(multiple, {x.name: root})):
                congruence = maths(make("cong", x, root, divisor))
                text = say(
                    f"We have {congruence}, and putting {maths(root)} for {maths(x)} turns {maths(multiple)} into $0$.",
                    f"由于 {congruence}，而把 {maths(x)} 换成 {maths(root)} 后 {maths(multiple)} 等于 $0$，得证。",
                )
                return Proof("congruence", text)
    return None
