"""Closed computations, identities, and equations that follow from other equations."""

from functools import reduce

import sympy
from sympy.polys.polyerrors import BasePolynomialError

from porism.exact.claims.evaluate import as_term
from porism.exact.claims.language import listed, say
from porism.exact.claims.latex import latex, maths
from porism.exact.claims.surds import NoValue
from porism.exact.claims.terms import COMPARISONS, FALSE, Term, contains, free, joined, make, num, walk
from porism.exact.claims.wording import sentence, words
from porism.exact.search.algebra import Algebra, Expr
from porism.exact.search.closed import Calculator
from porism.exact.search.goal import Goal, Proof, Unsupported
from porism.exact.search.plane import split

_SHORT = 400


def worked(claim: Term, calculator: Calculator) -> str:
    """What the sides of a closed proposition come to."""
    steps: list[str] = []
    for atom in (
        part for part in walk(claim) if part.op in (*COMPARISONS, "divides", "cong", "prime", "square", "cube")
    ):
        sides = atom.args if atom.op in COMPARISONS or len(atom.args) == 1 else ()
        if atom.op in ("divides", "cong"):
            modulus = atom.args[0] if atom.op == "divides" else atom.args[2]
            sides = tuple(make("mod", x, modulus) for x in (atom.args[1:] if atom.op == "divides" else atom.args[:2]))
        steps += filter(None, (_evaluated(side, calculator) for side in sides if not free(side)))
        if atom.op == "prime":
            steps += _factorised(atom.args[0], calculator)
    return listed(list(dict.fromkeys(steps))[:6])


def _factorised(term: Term, calculator: Calculator) -> list[str]:
    try:
        n = calculator.whole(term, {}, least=4)
    except NoValue:
        return []
    factor = next((d for d in range(2, min(n, 100_000)) if n % d == 0), None) if n < 10**60 else None
    return [maths(make("eq", n, make("mul", factor, n // factor)))] if factor else []


def _evaluated(side: Term, calculator: Calculator) -> str:
    try:
        value = as_term(calculator.value(side, {}))
    except NoValue:
        try:
            return rf"${latex(side)} \approx {float(calculator.interval(side, {}).mid.a):.12g}$"
        except NoValue:
            return ""
    return maths(make("eq", side, value)) if latex(value) != latex(side) and len(latex(value)) < _SHORT else ""


def by_computation(goal: Goal) -> Proof | None:
    if free(goal.claim) or goal.claim == FALSE:
        return None
    try:
        if not Calculator(goal.sequences, work=2_000_000).holds(goal.claim, {}):
            return None
    except NoValue:
        return None
    calculator = Calculator(goal.sequences, work=2_000_000)
    if goal.claim.op == "not" and goal.claim.args[0].op == "rational":
        return _irrational(goal.claim.args[0].args[0], calculator)
    if (steps := worked(goal.claim, calculator)) == words(goal.claim):
        return Proof("computation", say(f"Exact computation gives {steps}.", f"精确计算得 {steps}。"))
    if steps:
        return Proof(
            "computation",
            say(
                f"Exact computation gives {steps}, so {words(goal.claim)}.",
                f"精确计算得 {steps}，故 {words(goal.claim)}。",
            ),
        )
    return Proof(
        "computation", say(f"By direct computation, {words(goal.claim)}.", f"直接计算可知 {words(goal.claim)}。")
    )


def _irrational(term: Term, calculator: Calculator) -> Proof | None:
    try:
        polynomial = sympy.latex(calculator.minimal_polynomial(term, {}))
    except NoValue:
        return None
    text = say(
        f"{maths(term)} is a root of ${polynomial}$, which is irreducible and so has no rational root.",
        f"{maths(term)} 是 ${polynomial}$ 的根，而该多项式在有理数域上不可约，没有有理根。",
    )
    return Proof("minimal polynomial", text)


def by_identity(goal: Goal) -> Proof | None:
    if goal.claim.op not in ("eq", "le", "ge"):
        return None
    left, right = goal.claim.args
    algebra = Algebra(goal.hypotheses)
    if contains(goal.claim, ("abs", "conj", "re", "im")) and any(v.sort == "complex" for v in free(goal.claim)):
        if not all(map(algebra.is_zero, split(left - right))):
            return None
        text = say(
            "Write each complex number by its real and imaginary parts and expand: the two sides agree in both parts.",
            "把每个复数写成实部与虚部并展开，两边的实部与虚部分别相同。",
        )
        return Proof("identity", text)
    if not algebra.is_zero(left - right):
        return None
    if contains(goal.claim, ("sin", "cos", "tan")):
        text = say(
            r"Write $\cos t = (e^{it} + e^{-it})/2$ and $\sin t = (e^{it} - e^{-it})/(2i)$ throughout. "
            "The difference of the two sides then expands to $0$.",
            r"代入 $\cos t = (e^{it} + e^{-it})/2$ 与 $\sin t = (e^{it} - e^{-it})/(2i)$，两边之差展开后为 $0$。",
        )
        return Proof("identity", text)
    common = algebra.tidy(right)
    steps = [f"$${latex(side)} = {latex(common)}$$" for side in (left, right) if latex(side) != latex(common)]
    if not steps or len(latex(common)) > 5 * _SHORT:
        return Proof("identity", say("Expanded, the two sides are the same.", "展开后两边完全相同。"))
    lead = say("Expanding and collecting terms,", "展开并合并同类项，得")
    return Proof("identity", "\n\n".join([lead, *steps, say("so the two sides are equal.", "故两边相等。")]))


def _polynomial(algebra: Algebra, claim: Term) -> Expr:
    return algebra.numerator(algebra.expr(claim.args[0] - claim.args[1]))


def by_equations(goal: Goal) -> Proof | None:
    """The claim as a combination of the hypotheses, or by a Gröbner basis. Both hold over the complex numbers."""
    equations = [h for h in goal.hypotheses if h.op == "eq"]
    if not equations or goal.claim.op not in ("eq", "ne", "or"):
        return None
    algebra = Algebra()
    zeros = [_polynomial(algebra, equation) for equation in equations]
    zeros += [_polynomial(algebra, claim) for claim in goal.failure[len(goal.hypotheses) :] if claim.op == "eq"]
    nonzeros = [_polynomial(algebra, claim) for claim in goal.failure if claim.op == "ne"]
    symbols = sorted(set().union(*(p.free_symbols for p in zeros + nonzeros)), key=str, reverse=True)
    if algebra.generic or not 0 < len(symbols) <= 9 or not all(p.is_polynomial(*symbols) for p in zeros + nonzeros):
        return None
    try:
        if goal.claim.op == "eq" and (proof := _combination(goal.claim, equations, algebra)):
            return proof
        if sum(sympy.Poly(p, *symbols).total_degree() for p in zeros) > 16:
            return None
        t = sympy.Dummy()
        basis = sympy.groebner([*zeros, 1 - t * sympy.Mul(*nonzeros)], t, *symbols, order="grevlex", extension=True)
    except BasePolynomialError as error:
        raise Unsupported from error
    if list(basis.exprs) != [1]:
        return None
    text = say(
        "The equations, together with the denial of the claim, have no solution even in complex numbers: "
        "a Gröbner basis computation derives $1 = 0$ from them.",
        "题设方程与结论的否定联立，即使在复数范围内也无解：由 Gröbner 基计算可推出 $1 = 0$。",
    )
    return Proof("Gröbner basis", text)


def _combination(claim: Term, equations: list[Term], algebra: Algebra) -> Proof | None:
    """left - right as a sum of multiples of the hypotheses' differences, with multipliers of degree at most 2."""
    target = sympy.expand(algebra.expr(claim.args[0] - claim.args[1]))
    zeros = [sympy.expand(algebra.expr(left - right)) for left, right in (e.args for e in equations)]
    symbols = sorted(set().union(*(p.free_symbols for p in (target, *zeros))), key=str)
    if not all(p.is_polynomial(*symbols) for p in (target, *zeros)):
        return None
    for degree in range(3):
        monomials = sorted(sympy.itermonomials(symbols, degree), key=sympy.default_sort_key)
        if len(monomials) * len(zeros) > 45:
            break
        weights = [[sympy.Dummy() for _ in monomials] for _ in zeros]
        multipliers = [sympy.Add(*(w * m for w, m in zip(row, monomials, strict=True))) for row in weights]
        rest = reduce(lambda total, pair: total - pair[0] * pair[1], zip(multipliers, zeros, strict=True), target)
        unknowns = [w for row in weights for w in row]
        for solution in sympy.linsolve(sympy.Poly(rest, *symbols).coeffs(), unknowns):
            chosen = {w: value.subs(dict.fromkeys(unknowns, 0)) for w, value in zip(unknowns, solution, strict=True)}
            if sympy.expand(rest.subs(chosen)) == 0:
                return _shown(claim, [algebra.term(m.subs(chosen)) for m in multipliers], equations)
    return None


def _difference(equation: Term) -> Term:
    left, right = equation.args
    return left if right == num(0) else joined("add", [left, -right])


def _shown(claim: Term, multipliers: list[Term], equations: list[Term]) -> Proof:
    pieces = []
    for multiplier, equation in zip(multipliers, equations, strict=True):
        if multiplier != num(0):
            negative = multiplier.op == "num" and multiplier.value < 0
            size = num(-multiplier.value) if negative else multiplier
            piece = Term("mul", (size,) * (size != num(1)) + (_difference(equation),))
            pieces.append(-piece if negative else piece)
    line = f"$${latex(_difference(claim))} = {latex(Term('add', tuple(pieces)) if pieces else num(0))}$$"
    closing = say(
        f"each term on the right is zero by the equations above, so {words(claim)}",
        f"由已知等式，右边各项均为零，故 {words(claim)}",
    )
    return Proof("equations", "\n\n".join([say("Expanding shows that", "展开可验证"), line, sentence(closing)]))
