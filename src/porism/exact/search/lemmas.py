"""Facts about the atoms of a goal that a linear combination may draw on. Only those that it uses enter the proof."""

from collections.abc import Iterator
from fractions import Fraction
from functools import partial
from itertools import permutations

from porism.exact.claims.certificate import Invalid
from porism.exact.claims.domains import sort_of
from porism.exact.claims.evaluate import constant
from porism.exact.claims.goal import Goal
from porism.exact.claims.surds import NoValue
from porism.exact.claims.terms import BINDERS, COMPARISONS, FALSE, Term, free, make, num
from porism.exact.kernel.numbers import Calculator
from porism.exact.kernel.signs import Signs, difference
from porism.exact.kernel.theorems import THEOREMS
from porism.exact.search.bounds import Bounds
from porism.exact.search.expressions import Expansion
from porism.exact.search.steps import ROUTINE, Lemma, Prove, Prover, Unsupported


def cited(prover: Prover, name: str, *terms: Term, others: Prove | None = None) -> Lemma:
    """The conclusion of a kernel theorem. `others` proves its conditions."""
    return Lemma(THEOREMS[name](*terms)[1], prover.citing(name, *terms, others=others))


def subterms(goal: Goal) -> list[Term]:
    """Every part of the goal that lies outside quantifiers and the terms of sums, innermost first."""

    def visit(term: Term) -> Iterator[Term]:
        for arg in () if term.op in BINDERS or term.op == "cases" else term.args:
            yield from visit(arg)
        yield term

    return list(dict.fromkeys(part for term in (goal.claim, *goal.hypotheses) for part in visit(term)))


def lemmas(goal: Goal, prover: Prover) -> list[Lemma]:
    """They hold if the goal's claim fails, and most of them in any case."""
    failing = goal.about(goal.failure, FALSE) if goal.claim.op in COMPARISONS - {"eq", "ne"} else goal
    inside = subterms(goal)
    proposed = [*_rounded(failing, prover), *(one for term in inside for one in _about(term, failing, prover))]
    proposed += _compared(inside, prover.linear)
    found = []
    for lemma in {lemma.claim: lemma for lemma in proposed if lemma.claim not in goal.hypotheses}.values():
        if lemma.prove(failing.claiming(lemma.claim)):
            found.append(lemma)
    return found


def _rounded(goal: Goal, prover: Prover) -> Iterator[Lemma]:
    """Between integers, a < b is a + 1 ≤ b, and 2a ≥ 1 is a ≥ 1."""
    signs = Signs(goal)
    for hypothesis in (h for h in goal.hypotheses if h.op in COMPARISONS - {"eq", "ne"} and free(h)):
        algebra, (gap, sign) = Expansion(goal), difference(hypothesis)
        try:
            top, bottoms = algebra.fraction(gap)
        except NoValue:
            continue
        if top.constant is not None or any(signs.of(bottom) != "gt" for bottom, _ in bottoms):
            continue
        offset = top.terms.get((), 0)
        content, body = (top - algebra.poly(num(offset))).primitive()
        limit, side = -offset / content, algebra.written(body)
        if signs.evident(make("integer", side)) and (limit.denominator > 1 or sign == "gt"):
            small, large = (num(limit // 1), side) if content > 0 else (side, num(-(-limit // 1)))
            claim = make("ge", side, small.value + 1) if content > 0 else make("le", side, large.value - 1)
            yield Lemma(claim, prover.citing("next_integer", small, large, others=prover.routine.after("lemmas")))


def _about(term: Term, goal: Goal, prover: Prover) -> Iterator[Lemma]:
    try:
        match term.op, term.args:
            case "prime", (p,) if term in goal.hypotheses:
                yield cited(prover, "prime_bound", p)
            case "divides", (d, x) if term in goal.hypotheses and prover.effort > ROUTINE:
                yield cited(prover, "divisor_bound", d, x)
            case "abs", (x,) if free(x) and sort_of(x) != "complex":
                yield cited(prover, "absolute_bound", x)
            case "floor" | "ceil", (x,) if free(x):
                yield cited(prover, "floor_bounds", term)
            case "mod", (x, m) if free(term):
                yield cited(prover, "remainder", x, m)
            case "gcd" | "lcm", args if free(term):
                yield cited(prover, "common_divisor", term)
                yield from _divisor_bounds(term, prover)
                yield from [cited(prover, "gcd_times_lcm", *args)] if len(args) == 2 and term.op == "lcm" else []
            case "sin", (x,) if free(x):
                yield cited(prover, "positive_sine", x, others=prover.linear)
            case "pow" | "log" | "root" | "factorial", _ if free(term):
                yield from _monotone(term, goal, prover.linear)
        if not free(term) and term.op in ("pi", "euler", "root", "log", "sin", "cos", "tan", "pow"):
            yield from _enclosed(term, goal, prover)
    except (NoValue, Invalid, Unsupported):
        return


def _divisor_bounds(term: Term, prover: Prover) -> Iterator[Lemma]:
    """A gcd is at most its arguments, and they are at most an lcm."""
    dividing = cited(prover, "common_divisor", term)
    for arg in term.args:
        pair = (term, arg) if term.op == "gcd" else (arg, term)
        bound = cited(prover, "divisor_bound", *pair, others=prover.linear)
        yield Lemma(bound.claim, partial(prover.having, lemmas=[dividing], then=bound.prove))


def _enclosed(term: Term, goal: Goal, prover: Prover) -> Iterator[Lemma]:
    calculator = Calculator(goal.sequences, work=50_000)
    if Expansion().poly(term).constant is None:
        for scale in (1, 100, 10**8):
            low = calculator.floor(term * scale, {})
            bounds = make("and", make("ge", term, Fraction(low, scale)), make("lt", term, Fraction(low + 1, scale)))
            yield Lemma(bounds, prover.citing("compute"))


def _argument(term: Term) -> int | None:
    """The place of the argument in which the function may be increasing."""
    if term.op == "pow":
        return 1 if free(term.args[1]) else 0 if constant(term.args[1]) is None else None
    return 0 if term.op in ("log", "root", "factorial") else None


def _monotone(term: Term, goal: Goal, prover: Prover) -> Iterator[Lemma]:
    """From plain bounds on the argument."""
    if (place := _argument(term)) is None:
        return
    bounds, argument = Bounds(goal.hypotheses), term.args[place]
    for op, limit in (("ge", bounds.least(argument)), ("le", bounds.greatest(argument))):
        if limit is not None and -400 < limit < 400:
            there = term.having(num(limit) if at == place else arg for at, arg in enumerate(term.args))
            if term.op != "log" or limit > 0:
                claim = make(op, term, Expansion().tidy(there))
                for strict in [op[0] + "t"] * (sort_of(argument) != "integer") + [op]:
                    yield Lemma(Term(strict, claim.args), prover.citing("apply_increasing", make(strict, term, there)))


def _compared(inside: list[Term], prover: Prover) -> Iterator[Lemma]:
    """Two values of one increasing function."""
    values = [term for term in inside if term.op in ("pow", "log", "root", "factorial") and _argument(term) is not None]
    for a, b in permutations(values[:5], 2):
        if a.op == b.op and free(a, b) and sum(x != y for x, y in zip(a.args, b.args, strict=True)) == 1:
            yield from (cited(prover, "apply_increasing", make(op, a, b), others=prover) for op in ("gt", "ge"))
