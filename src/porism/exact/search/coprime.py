"""Two polynomials in an integer are coprime if an integer combination of them is 1."""

import sympy

from porism.exact.claims.language import say
from porism.exact.claims.latex import latex
from porism.exact.claims.terms import Term, free, joined, num
from porism.exact.claims.wording import words
from porism.exact.search.algebra import Algebra
from porism.exact.search.goal import Goal, Proof


def by_bezout(goal: Goal) -> Proof | None:
    claim, variables = goal.claim, free(goal.claim)
    if claim.op != "eq" or claim.args[0].op != "gcd" or claim.args[1] != num(1):
        return None
    pair = claim.args[0].args
    if len(pair) != 2 or [variable.sort for variable in variables] != ["integer"]:
        return None
    algebra = Algebra()
    a, b = (sympy.Poly(algebra.expr(term), algebra.expr(variables[0]), domain="QQ") for term in pair)
    if a.is_zero or b.is_zero:
        return None
    *weights, divisor = a.gcdex(b)
    if divisor.as_expr() != 1 or not all(c.is_Integer for weight in weights for c in weight.all_coeffs()):
        return None
    pieces: list[Term] = []
    for weight, term in sorted(zip(weights, pair, strict=True), key=lambda both: bool(both[0].LC() < 0)):
        size = algebra.term((-weight if weight.LC() < 0 else weight).as_expr())
        piece = Term("mul", (size,) * (size != num(1)) + (term,))
        pieces.append(-piece if weight.LC() < 0 else piece)
    line = f"$${latex(joined('add', pieces))} = 1$$"
    text = say(
        f"We have\n\n{line}\n\nso every common divisor divides $1$, and {words(claim)}.",
        f"我们有\n\n{line}\n\n故任何公约数都整除 $1$，即 {words(claim)}。",
    )
    return Proof("Bézout's identity", text)
