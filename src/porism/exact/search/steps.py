"""An induction step as a person writes it: the new case is a multiple of the old one, plus something harmless."""

from porism.exact.claims.evaluate import constant
from porism.exact.claims.language import say
from porism.exact.claims.latex import latex
from porism.exact.claims.terms import Term, contains, free, joined, make, num, walk
from porism.exact.claims.wording import words
from porism.exact.search.algebra import Algebra
from porism.exact.search.bounds import Bounds
from porism.exact.search.goal import Goal, Proof, Prover, Unsupported, combined
from porism.exact.search.squares import by_squares, gap_of


def from_previous(goal: Goal, previous: Term, prove: Prover) -> Proof | None:
    """The goal's claim, from `previous`: a claim of the same form, about divisibility or an inequality."""
    dividing = goal.claim.op == "divides" and bool(constant(goal.claim.args[0]))
    new, old = (claim.args[1] if dividing else gap_of(goal.claiming(claim)) for claim in (goal.claim, previous))
    if new is None or old is None or len(free(new)) != 1:
        return None
    for factor, rest in _splittings(goal, new, old):
        left = make("divides", goal.claim.args[0], rest) if dividing else make("ge", rest, 0)
        if dividing and not Bounds(goal.hypotheses).whole(rest):
            continue
        quotient = Algebra(goal.hypotheses).tidy(rest / goal.claim.args[0]) if dividing else rest
        evident = rest == num(0) or (dividing and Bounds(goal.hypotheses).whole(quotient))
        if evident and rest != num(0) and quotient != num(1):
            rest = goal.claim.args[0] * quotient
        line = joined("add", [Term("mul", (factor,) * (factor != num(1)) + (old,))] + [rest] * (rest != num(0)))
        shown = say("We have", "我们有") + f"\n\n$${latex(new)} = {latex(line)}$$"
        used = say(f"By the induction hypothesis, {words(previous)}.", f"由归纳假设，{words(previous)}。")
        if evident:
            return Proof(
                "induction", f"{shown}\n\n{used}" + say(f" So {words(goal.claim)}.", f"故 {words(goal.claim)}。")
            )
        remains = say(f" So it is enough that {words(left)}.", f"故只需证 {words(left)}。")
        try:
            if proof := (prove if dividing or not free(rest) else by_squares)(goal.claiming(left)):
                return combined(shown, used + remains, proof)
        except Unsupported:
            continue
    return None


def _splittings(goal: Goal, new: Term, old: Term) -> list[tuple[Term, Term]]:
    """Ways to write `new` as a positive integer times `old` plus a rest, the shortest rest first."""
    bounds = Bounds(goal.hypotheses)
    factors = [num(1), *(part.args[0] for part in walk(new) if part.op == "factorial")]
    for base, exponent in (part.args for part in walk(new) if part.op == "pow"):
        factors += [num(b**times) for times in (1, 2, 3) if free(exponent) and (b := constant(base))]
    found = []
    for factor in dict.fromkeys(f for f in factors if bounds.whole(f) and bounds.at_least(f, 1)):
        algebra = Algebra(goal.hypotheses)
        try:
            rest = algebra.tidy(new - factor * old)
        except Unsupported:
            continue
        if not (algebra.generic and contains(rest, ("div",))):
            found.append((factor, rest))
    return sorted(found, key=lambda pair: len(latex(pair[1])))[:3]
