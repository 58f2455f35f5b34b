"""Closed forms of the sums that induction on the upper limit cannot reach."""

import sympy

from porism.exact.claims.evaluate import constant
from porism.exact.claims.language import say
from porism.exact.claims.latex import latex
from porism.exact.claims.terms import Term, fresh, joined, make, names, num, parts, rewritten, substitute, walk
from porism.exact.search.algebra import Algebra, Expr
from porism.exact.search.goal import Goal, Proof, Prover, Unsupported, combined


def _polynomial(term: Term, k: Term, algebra: Algebra) -> Expr:
    expr, symbol = sympy.expand(algebra.expr(term)), algebra.expr(k)
    hidden = any(k.name in names(algebra.atoms[atom]) for atom in expr.free_symbols - {symbol})
    if hidden or algebra.generic or not expr.is_polynomial(symbol) or sympy.degree(expr, symbol) > 20:
        raise Unsupported
    return expr


def _telescoped(k: Term, first: Term, last: Term, body: Term) -> tuple[Term, str]:
    algebra = Algebra()
    expr, symbol, top = _polynomial(body, k, algebra), algebra.expr(k), sympy.Dummy()
    total = algebra.term(sympy.factor(sympy.summation(expr, (symbol, 1, top)).subs(top, symbol)))
    if not algebra.is_zero(total - substitute(total, {k.name: k - 1}) - body):
        raise Unsupported
    closed = algebra.tidy(substitute(total, {k.name: last}) - substitute(total, {k.name: first - 1}))
    letter = latex(k)
    return closed, say(
        f"The term is $F({letter}) - F({letter} - 1)$ for $F({letter}) = {latex(total)}$, so the sum telescopes:",
        f"取 $F({letter}) = {latex(total)}$，则通项为 $F({letter}) - F({letter} - 1)$，裂项相消得",
    )


def _binomial(k: Term, first: Term, last: Term, body: Term) -> tuple[Term, str]:
    """Sums of binom(n, k) x^k y^(n-k), times at most k."""
    algebra, factors = Algebra(), parts(body, "mul")
    if make("binom", last, k) not in factors or constant(first) not in (0, 1) or k.name in names(last):
        raise Unsupported
    factors.remove(make("binom", last, k))
    weighted, xs, ys = k in factors, list[Term](), list[Term]()
    if weighted:
        factors.remove(k)
    for factor in factors:
        if factor.op != "pow" or k.name in names(factor.args[0]):
            raise Unsupported
        if factor.args[1] != k and not algebra.is_zero(factor.args[1] + k - last):
            raise Unsupported
        (xs if factor.args[1] == k else ys).append(factor.args[0])
    x, y = (joined("mul", bases or [num(1)]) for bases in (xs, ys))
    base = algebra.tidy(x + y)
    if weighted and (base.op != "num" or base.value == 0):
        raise Unsupported
    closed = joined("mul", [last, *xs, base ** (last - 1)]) if weighted else base**last
    if base == num(0):
        closed = make("cases", make("gt", last, 0), 0, make("le", last, 0), 1)
    if constant(first) == 1 and not weighted:
        closed -= y**last if ys else num(1)
    return closed, say(
        "By the binomial theorem" + " and its derivative" * weighted + ",",
        "由二项式定理" + "及其导数" * weighted + "，",
    )


def by_closed_forms(goal: Goal, prove: Prover) -> Proof | None:
    steps: list[str] = []

    def closed(term: Term) -> Term:
        if term.op != "sum":
            return term
        index, first, last, body = term.args
        k = index if index.name not in names(first, last) else fresh("integer", goal.claim)
        for method in (_telescoped, _binomial):
            try:
                form, why = method(k, first, last, substitute(body, {index.name: k}))
            except Unsupported:
                continue
            steps.extend([why, f"$${latex(term)} = {latex(form)}$$"])
            return form
        return term

    if not any(part.op == "sum" for part in walk(goal.claim)):
        return None
    claim = rewritten(goal.claim, closed)
    proof = prove(goal.claiming(claim)) if steps else None
    return proof and combined(Proof("closed form", "\n\n".join(steps)), proof)
