"""Asks z3 whether propositions can hold together."""

from dataclasses import dataclass
from fractions import Fraction
from typing import Literal

import z3

from porism.exact.claims import surds
from porism.exact.claims.evaluate import Point
from porism.exact.claims.language import say
from porism.exact.claims.terms import QUANTIFIERS, Term, contains, free, make, negated, walk
from porism.exact.claims.wording import words
from porism.exact.search.closed import Calculator
from porism.exact.search.facts import by_divisor_pairs
from porism.exact.search.goal import Goal, Proof, Unsupported
from porism.exact.search.plane import coordinates
from porism.exact.search.smt import Translation, Z

z3.set_param("memory_max_size", 1024)


@dataclass(frozen=True)
class Outcome:
    status: Literal["impossible", "possible", "unknown"]
    point: Point | None = None
    """A candidate, to be checked by the evaluator."""


def solve(claims: list[Term], goal: Goal, seconds: float) -> Outcome:
    has_integers = any(part.sort == "integer" for claim in claims for part in walk(claim))
    outcome = Outcome("unknown")
    factorings = [fact for claim in claims if has_integers and (fact := by_divisor_pairs(claim))]
    for relaxed in (True, False) if has_integers else (False,):
        try:
            outcome = _attempt(claims + factorings, goal, goal.seconds(seconds / (1 + has_integers)), relaxed=relaxed)
        except (Unsupported, z3.Z3Exception):
            continue
        if outcome.status == "impossible":
            break
    return outcome


def _attempt(claims: list[Term], goal: Goal, seconds: float, *, relaxed: bool) -> Outcome:
    translation = Translation(claims, Calculator(goal.sequences, work=100_000), relaxed=relaxed)
    assertions = []
    for claim in claims:
        try:
            assertions.append(translation.claim(claim))
        except Unsupported:
            # What is impossible without this claim is impossible with it.
            translation.exact = False
    reals_only = not any(z3.is_int(unknown) for unknown in translation.unknowns.values())
    quantified = any(contains(claim, QUANTIFIERS) for claim in claims)
    tactics = ["nlqsat", "default"] if quantified and reals_only else ["default", "qe"] if quantified else ["default"]
    for tactic in tactics:
        steps = ["simplify", "elim-term-ite", tactic] + ["smt"] * (tactic == "qe")
        solver = z3.Solver() if tactic == "default" else z3.Then(*steps).solver()
        solver.set("timeout", max(1, int(1000 * seconds / len(tactics))))
        solver.add(*assertions, *translation.facts)
        if (result := solver.check()) == z3.unsat:
            return Outcome("impossible")
        if result == z3.sat:
            point = _point(solver.model(), translation, free(*claims))
            return Outcome("possible" if translation.exact else "unknown", point)
    return Outcome("unknown")


def _point(model: Z, translation: Translation, variables: list[Term]) -> Point:
    def value(variable: Term) -> surds.Number:
        if variable.sort == "complex":
            x, y = map(value, coordinates(variable))
            return surds.add(x, surds.multiply(y, surds.I))
        unknown = translation.unknowns.get(variable)
        return 1 if unknown is None else _number(model.eval(unknown, model_completion=True))

    return {variable.name: value(variable) for variable in variables}


def _number(value: Z) -> surds.Number:
    """Exact for rational and quadratic numbers, otherwise near."""
    if not z3.is_algebraic_value(value):
        return surds.add(Fraction(value.as_string()), 0)
    near, coefficients = Fraction(value.approx(30).as_string()), [Fraction(c.as_string()) for c in value.poly()]
    if len(coefficients) == 3:
        c, b, a = coefficients
        middle = -b / (2 * a)
        try:
            return surds.add(middle, surds.multiply(1 if near > middle else -1, surds.root(middle**2 - c / a, 2)))
        except surds.NoValue:
            pass
    return surds.add(near.limit_denominator(10**6), 0)


def follows(goal: Goal, seconds: float) -> bool:
    return solve(goal.failure, goal, seconds).status == "impossible"


def by_solver(goal: Goal, seconds: float = 3) -> Proof | None:
    if not follows(goal, seconds):
        return None
    text = say(
        f"The z3 solver decided this by exact reasoning: no values satisfy what is assumed and {_denial(goal)}. "
        "It gives no short written proof.",
        f"由 z3 求解器经精确推理判定：不存在满足上述假设且{_denial(goal)}的取值。求解器不给出简短的书面证明。",
    )
    return Proof("solver", text)


def _denial(goal: Goal) -> str:
    denial = negated(goal.claim)
    if denial.op in ("eq", "ne", "lt", "le", "gt", "ge"):
        return say(words(denial), f" {words(denial)} ")
    return say("make the claim false", "使结论不成立")


def limit(variable: Term, claims: list[Term], goal: Goal, direction: int) -> int | None:
    """An upper (direction 1) or lower (-1) bound that the claims force on an integer variable."""

    def bounded_by(size: int) -> bool:
        beyond = make("gt" if direction > 0 else "lt", variable, size * direction)
        return solve([*claims, beyond], goal, 0.3).status == "impossible"

    if not bounded_by(100_000):
        return None
    return direction * next((size for size in (0, 5, 12, 32, 100, 300, 1000, 10_000) if bounded_by(size)), 100_000)
