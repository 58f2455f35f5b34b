"""Inequalities with a proof that a person can check: the difference is visibly not negative."""

from itertools import combinations_with_replacement, permutations

import sympy

from porism.exact.claims.domains import sort_of
from porism.exact.claims.language import listed, say
from porism.exact.claims.latex import latex, maths
from porism.exact.claims.terms import COMPARISONS, ORDERS, Term, free, joined, make, num, var
from porism.exact.claims.wording import words
from porism.exact.search.algebra import Algebra, Expr
from porism.exact.search.goal import Goal, Proof
from porism.exact.search.solver import follows

_MAX_TERMS = 60


def _sum_of_squares(polynomial: Expr, algebra: Algebra) -> tuple[Term, bool] | None:
    """A polynomial as a positive combination of squares, and whether one of them is a constant."""
    symbols = sorted(polynomial.free_symbols, key=str)
    remaining = dict(sympy.Poly(polynomial, *symbols).terms())
    basis = [tuple(e // 2 for e in powers) for powers in remaining if not any(e % 2 for e in powers)]
    basis += {m for a in basis for b in basis if all((i + j) % 2 == 0 for i, j in zip(a, b, strict=True))
              if (m := tuple((i + j) // 2 for i, j in zip(a, b, strict=True))) not in basis}  # fmt: skip
    if not basis or len(basis) > 20:
        return None
    basis.sort(key=lambda powers: (sum(powers), powers), reverse=True)
    gram = sympy.zeros(len(basis))
    pairs = sorted(combinations_with_replacement(range(len(basis)), 2), key=lambda pair: pair[1] - pair[0])
    for positive_only in (True, False):
        for i, j in pairs if positive_only else reversed(pairs):
            powers = tuple(a + b for a, b in zip(basis[i], basis[j], strict=True))
            if powers in remaining and (not positive_only or (i == j and remaining[powers] > 0)):
                gram[i, j] = gram[j, i] = remaining.pop(powers) / (1 if i == j else sympy.Integer(2))
    monomials = sympy.Matrix([sympy.Mul(*(s**e for s, e in zip(symbols, powers, strict=True))) for powers in basis])
    squares = []
    for i in range(len(basis)):
        if (pivot := gram[i, i]) < 0:
            return None
        if pivot > 0:
            scale, primitive = (gram[i, :] * monomials)[0].as_content_primitive()
            squares.append((scale**2 / pivot, primitive))
            gram -= gram[:, i] * gram[i, :] / pivot
    if sympy.expand(sum(weight * root**2 for weight, root in squares) - polynomial) != 0:
        return None
    shown = [
        joined("mul", [algebra.term(weight)] * (weight != 1 or root == 1) + [algebra.term(root) ** 2] * (root != 1))
        for weight, root in squares
    ]
    return joined("add", shown), any(root == 1 for _, root in squares)


def _from_its_bound(polynomial: Expr, algebra: Algebra) -> tuple[Term, bool] | None:
    """A polynomial in n ≥ c by powers of n - c, if no coefficient is negative, and whether it has a constant term."""
    n = algebra.atoms[polynomial.gens[0]]
    if len(polynomial.gens) > 1 or n.op != "var" or polynomial.degree() < 2:
        return None
    if (low := algebra.bounds.low.get(n.name, 0)) <= 0:
        return None
    terms = polynomial.to_field().shift(sympy.Rational(low.numerator, low.denominator)).terms()
    if any(coefficient < 0 for _, coefficient in terms):
        return None
    excess = n - num(low)
    shown = [
        joined("mul", [algebra.term(c)] * (c != 1 or not e) + [excess**e if e > 1 else excess] * bool(e))
        for (e,), c in terms
    ]
    return joined("add", shown), terms[-1][0] == (0,)


def _is_linear(term: Term) -> bool:
    varying = [arg for arg in term.args if free(arg)]
    scaled = (term.op == "mul" and len(varying) == 1) or (term.op == "div" and not free(term.args[1]))
    return not varying or ((term.op in ("add", "neg") or scaled) and all(map(_is_linear, varying)))


def _sign(factor: Expr, algebra: Algebra, goal: Goal) -> tuple[int, Term, bool, str] | None:
    """The sign of an irreducible factor, the form that shows it, whether it is strict, and any remark needed."""
    term, symbols = algebra.term(factor), sorted(factor.free_symbols, key=str)
    polynomial = sympy.Poly(factor, *symbols)
    if not (polynomial.domain.is_ZZ or polynomial.domain.is_QQ):
        return None
    if all(c > 0 for c in polynomial.coeffs()) and all(algebra.bounds.at_least(algebra.atoms[s], 0) for s in symbols):
        return 1, term, bool(factor.is_positive), ""
    if found := _sum_of_squares(factor, algebra):
        return 1, *found, ""
    if found := _from_its_bound(polynomial, algebra):
        return 1, *found, ""
    # Only what plainly follows from linear hypotheses, or the solver's work would pass for a written proof.
    if polynomial.total_degree() == 1 and _is_linear(term):
        linear = [h for h in goal.hypotheses if h.op in COMPARISONS and _is_linear(h.args[0] - h.args[1])]
        for op in ("gt", "lt", "ge", "le"):
            if follows(goal.about(linear, make(op, term, 0)), 0.2):
                sign = 1 if op[0] == "g" else -1
                shown = term if sign > 0 else algebra.term(-factor)
                return sign, shown, op[1] == "t", maths(make("g" + op[1], shown, 0))
    return None


def _visible(expr: Expr, algebra: Algebra, goal: Goal) -> tuple[Term, bool, list[str]] | None:
    """`expr` as a quotient of factors none of which is negative, whether it is positive, and the remarks needed."""
    sides, remarks, strict, scale = [], [], True, sympy.Integer(1)
    for place, polynomial in enumerate(sympy.cancel(expr).as_numer_denom()):
        if polynomial == 0 or not polynomial.is_polynomial() or len(sympy.Add.make_args(polynomial)) > _MAX_TERMS:
            return None
        content, factors = sympy.factor_list(polynomial)
        scale, shown = scale * content ** (-1 if place else 1), []
        for factor, times in factors:
            if not factor.free_symbols:
                return None
            found = (
                (1, algebra.term(factor), bool(factor.is_positive), "")
                if times % 2 == 0
                else _sign(factor, algebra, goal)
            )
            if found is None:
                return None
            scale, strict = scale * found[0], strict and (found[2] or place == 1)
            shown.append(found[1] ** times if times > 1 else found[1])
            remarks += [found[3]] * bool(found[3])
        sides.append(shown)
    if not (scale.is_Rational and scale > 0):
        return None
    top = joined("mul", [num(scale.p)] * (scale.p != 1 or not sides[0]) + sides[0])
    bottom = [num(scale.q)] * (scale.q != 1) + sides[1]
    return top / joined("mul", bottom) if bottom else top, strict, remarks


def gap_of(goal: Goal) -> Term | None:
    if goal.claim.op not in ORDERS or any(variable.sort == "complex" for variable in goal.variables):
        return None
    small, large = goal.claim.args if goal.claim.op in ("le", "lt") else goal.claim.args[::-1]
    return large if small == num(0) else joined("add", [large, -small])


def by_squares(goal: Goal) -> Proof | None:
    if (gap := gap_of(goal)) is None:
        return None
    algebra = Algebra(goal.hypotheses)
    expr, lead = algebra.expr(gap), ""
    for equation in (h for h in goal.hypotheses if h.op == "eq" and not lead):
        zero = sympy.expand(algebra.expr(equation.args[0] - equation.args[1]))
        for symbol in sorted(zero.free_symbols & expr.free_symbols, key=str, reverse=True):
            if not lead and zero.is_polynomial(symbol) and (slope := zero.diff(symbol)).is_Rational:
                expr = expr.subs(symbol, value := sympy.expand(symbol - zero / slope))
                using = maths(make("eq", algebra.term(symbol), algebra.term(value)))
                lead = say(f"Using {using},", f"由 {using}，得")
    real = all(sort_of(atom) != "complex" for atom in algebra.atoms.values())
    if algebra.generic or not real or not (found := _visible(expr, algebra, goal)):
        return None
    form, positive, remarks = found
    if goal.claim.op in ("lt", "gt") and not positive:
        return None
    if latex(gap) == latex(form):
        why = say("no factor or term is negative", "各因式与各项均非负")
        if remarks:
            why = listed(remarks)
        elif form.op == "pow" and form.args[1] == num(2):
            why = say("the square of a real number is never negative", "实数的平方非负")
        elif positive:
            why = say("no part of it is negative and it cannot vanish", "其各部分均非负且它不为零")
        claim = words(goal.claim)
        if remarks == [claim]:
            return Proof("hypothesis", say(f"The hypotheses give {claim}.", f"由题设即得 {claim}。"))
        return Proof("sum of squares", say(f"We have {claim}, since {why}.", f"由于{why}，故 {claim}。"))
    since = say(f"Since {listed(remarks)}, this", f"由于 {listed(remarks)}，上式") if remarks else say("This", "上式")
    sign = say(" is positive", "为正") if positive else say(" is not negative", "非负")
    closing = say(f"{since}{sign}, so {words(goal.claim)}.", f"{since}{sign}，故 {words(goal.claim)}。")
    return Proof(
        "sum of squares", f"{lead or say('We have', '我们有')}\n\n$${latex(gap)} = {latex(form)}$$\n\n{closing}"
    )


def by_ordering(goal: Goal) -> Proof | None:
    """Write non-negative variables by their successive differences; no coefficient may then be negative."""
    variables, algebra = goal.variables, Algebra(goal.hypotheses)
    gap = gap_of(goal)
    if gap is None or goal.claim.op in ("lt", "gt") or not 2 <= len(variables) <= 4:
        return None
    top, bottom = sympy.cancel(algebra.expr(gap)).as_numer_denom()
    symbols = [algebra.expr(variable) for variable in variables]
    if len(algebra.atoms) > len(symbols) or not all(algebra.bounds.at_least(variable, 0) for variable in variables):
        return None
    if not all(p.is_polynomial(*symbols) and sympy.Poly(p, *symbols).domain.is_ZZ for p in (top, bottom)):
        return None
    if min(sympy.Poly(bottom, *symbols).coeffs()) < 0 or sympy.Poly(top, *symbols).total_degree() > 12:
        return None
    ring, *steps = sympy.ring([f"t_{at + 1}" for at in range(len(symbols))], sympy.ZZ)
    polynomial = ring(dict(sympy.Poly(top, *symbols).terms()))
    for order in permutations(range(len(steps))):
        goal.seconds(0)
        moved = polynomial.compose([(step, sum(steps[: place + 1])) for step, place in zip(steps, order, strict=True)])
        if any(coefficient < 0 for coefficient in moved.coeffs()):
            return None
    names = [var(f"t_{at + 1}") for at in range(len(variables))]
    sums = listed([maths(joined("add", names[: at + 1])) for at in range(len(names))])
    shown = latex(algebra.term(top) / algebra.term(sympy.factor(bottom)) if bottom != 1 else algebra.term(top))
    text = say(
        f"We have\n\n$${latex(gap)} = {shown}$$\n\nIn increasing order, the variables are {sums}, "
        "where each $t_j \\ge 0$. Whichever the order, putting these in and expanding leaves no negative coefficient, "
        "so the expression is not negative.",
        f"我们有\n\n$${latex(gap)} = {shown}$$\n\n把各变量从小到大写成 {sums}，其中 $t_j \\ge 0$。"
        "无论次序如何，代入展开后都没有负系数，故上式非负。",
    )
    return Proof("ordering the variables", text)
