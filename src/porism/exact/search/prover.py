"""Takes a goal apart by its logic, and tries the deciders on each piece, the most readable proof first."""

from collections.abc import Iterator
from functools import partial

import sympy
from sympy.polys.polyerrors import BasePolynomialError

from porism.exact.claims.domains import sort_of, within
from porism.exact.claims.evaluate import constant
from porism.exact.claims.language import say
from porism.exact.claims.latex import maths
from porism.exact.claims.terms import (
    FALSE,
    TRUE,
    Term,
    any_of,
    free,
    fresh,
    implies,
    make,
    names,
    negated,
    num,
    parts,
    rewritten,
    substitute,
)
from porism.exact.claims.wording import assignment, declared, sentence, words
from porism.exact.search.algebra import Algebra
from porism.exact.search.bounds import Bounds, simple_bound
from porism.exact.search.cases import by_cases
from porism.exact.search.coprime import by_bezout
from porism.exact.search.factors import by_factor
from porism.exact.search.goal import Goal, Proof, Prover, Unsupported, combined
from porism.exact.search.identities import by_computation, by_equations, by_identity
from porism.exact.search.induction import by_induction
from porism.exact.search.residues import by_obstruction, by_prime_powers, by_residues
from porism.exact.search.search import example
from porism.exact.search.solver import by_solver, solve
from porism.exact.search.squares import by_ordering, by_squares
from porism.exact.search.sums import by_closed_forms


def prove(goal: Goal) -> Proof | None:
    goal.seconds(0)
    goal, preface = _simplified(goal)
    for decider in _deciders(goal):
        try:
            if proof := decider(goal):
                return combined(say(" ", "").join(preface), proof)
        except (Unsupported, BasePolynomialError):
            continue
    return None


def _deciders(goal: Goal) -> Iterator[Prover]:
    yield _by_hypothesis
    yield by_computation
    if by_prime_powers(goal):
        yield _by_parts
    yield by_residues
    if goal.claim.op in ("and", "iff"):
        yield _by_parts
        yield partial(by_induction, prove=prove)
        return
    yield from (by_identity, by_bezout, by_factor, _by_quotients, by_squares, _by_witness, _by_integrality)
    yield partial(by_induction, prove=prove)
    yield partial(by_closed_forms, prove=prove)
    yield from (by_cases, by_obstruction)
    if goal.claim.op == "eq" or any(variable.sort != "integer" for variable in goal.variables):
        yield by_equations
    yield from (partial(by_solver, seconds=0.6), by_ordering, partial(by_cases, solver=True), _by_alternatives)
    if goal.patience >= 1:
        yield by_solver


def _simplified(goal: Goal) -> tuple[Goal, list[str]]:
    """The goal with its leading logic moved into the hypotheses, and defined variables put in."""
    preface: list[str] = []
    goal = goal.about(
        (rewritten(h, _without_quotient) for h in goal.hypotheses), rewritten(goal.claim, _without_quotient)
    )
    while True:
        claim = goal.claim
        if claim.op == "forall":
            goal = goal.claiming(_opened(claim, goal))
        elif claim.op == "implies":
            goal = goal.claiming(claim.args[1], claim.args[0])
            preface.append(sentence(say("suppose that ", "设 ") + words(claim.args[0])))
        elif claim.op == "not" and claim.args[0].op in ("exists", "and"):
            goal = goal.claiming(FALSE, claim.args[0])
            preface.append(
                sentence(say("suppose, for a contradiction, that ", "用反证法，假设") + words(claim.args[0]))
            )
        elif claim.op == "not" and negated(claim.args[0]).op != "not":
            goal = goal.claiming(negated(claim.args[0]))
        elif given := next((h for h in goal.hypotheses if h.op == "exists"), None):
            goal = goal.about([*(h for h in goal.hypotheses if h != given), _opened(given, goal)], claim)
        elif found := next(filter(None, map(_definition, goal.hypotheses)), None):
            equation, variable, value = found
            goal = goal.about((h for h in goal.hypotheses if h != equation), claim).at({variable.name: value})
            preface.append(sentence(say("put in ", "代入 ") + maths(make("eq", variable, value))))
        else:
            return goal, preface


def _opened(quantified: Term, goal: Goal) -> Term:
    variable, body = quantified.args
    if variable.name not in names(*goal.hypotheses, goal.claim):
        return body
    return substitute(body, {variable.name: fresh(variable.sort, *goal.hypotheses, goal.claim)})


def _definition(hypothesis: Term) -> tuple[Term, Term, Term] | None:
    if hypothesis.op != "eq":
        return None
    for variable, value in (hypothesis.args, hypothesis.args[::-1]):
        fits = variable.op == "var" and (within(sort_of(value), variable.sort) or constant(value) is not None)
        if fits and variable.name not in names(value):
            return hypothesis, variable, value
    return None


def _without_quotient(term: Term) -> Term:
    """ "n = 4k + 1 for some integer k" as a congruence."""
    if term.op != "exists" or term.args[0].sort != "integer":
        return term
    k, congruences = term.args[0], []
    for equation in parts(term.args[1], "or"):
        if equation.op != "eq" or any(sort_of(side) != "integer" for side in equation.args):
            return term
        difference = equation.args[0] - equation.args[1]
        try:
            slope = Algebra().tidy(substitute(difference, {k.name: k + 1}) - difference)
            rest = [Algebra().tidy(substitute(side, {k.name: num(0)})) for side in equation.args]
        except Unsupported:
            return term
        if not constant(slope):
            return term
        congruences.append(make("cong", *rest, abs(slope.value.numerator)))
    return any_of(congruences)


def _by_hypothesis(goal: Goal) -> Proof | None:
    if goal.claim == TRUE or goal.claim in goal.hypotheses:
        return Proof("hypothesis", say("This is given.", "此即题设。"))
    bounds = Bounds(goal.hypotheses)
    if goal.claim.op == "integer" and bounds.whole(goal.claim.args[0]):
        return Proof("hypothesis", say("Sums and products of integers are integers.", "整数的和与积仍是整数。"))
    if (bound := simple_bound(goal.claim)) and bound[1] == "ge" and (low := constant(bound[2])) is not None:
        return Proof("hypothesis", say("This is given.", "此即题设。")) if bounds.at_least(bound[0], low) else None
    return None


def _by_parts(goal: Goal) -> Proof | None:
    claim, pieces = goal.claim, list[Proof | str]()
    if claim.op == "iff":
        claims = [implies(*claim.args), implies(*claim.args[::-1])]
    elif moduli := by_prime_powers(goal):
        claims = moduli
        pieces.append(say("It is enough to treat each prime power in the modulus.", "只需对模的每个素数幂分别证明。"))
    else:
        claims = parts(claim, "and")
    for place, part in enumerate(claims):
        if not (proof := prove(goal.claiming(part))):
            return None
        pieces += [f"**({place + 1})** " + sentence(say("we show that ", "证明 ") + words(part)), proof]
    return combined(*pieces)


def _by_quotients(goal: Goal) -> Proof | None:
    """Reads "a divides b" as b = ak, where no table of residues could."""
    for given in goal.hypotheses if goal.claim.op == "divides" and free(goal.claim.args[0]) else ():
        if given.op == "divides" and given.args[1].op == "var" and given.args[1].name not in names(given.args[0]):
            k = fresh("integer", *goal.hypotheses, goal.claim)
            rest = [*(h for h in goal.hypotheses if h != given), make("eq", given.args[1], given.args[0] * k)]
            proof = prove(goal.about(rest, goal.claim))
            lead = say(
                f"Since {words(given)}, there is an integer quotient {maths(k)}.",
                f"由 {words(given)}，设商为整数 {maths(k)}。",
            )
            return proof and combined(lead, proof)
    return None


def _by_alternatives(goal: Goal) -> Proof | None:
    given = next((h for h in goal.hypotheses if h.op == "or" and 1 < len(h.args) < 9), None)
    if given is None:
        return None
    pieces: list[Proof | str] = []
    for case in given.args:
        if not (proof := prove(goal.about([*(h for h in goal.hypotheses if h != given), case], goal.claim))):
            return None
        pieces += [say(f"**Case** {words(case)}.", f"**情形**：{words(case)}。"), proof]
    return combined(*pieces)


def _by_witness(goal: Goal) -> Proof | None:
    body, variables = goal.claim, []
    while body.op == "exists":
        variables.append(body.args[0])
        body = body.args[1]
    if not variables or free(goal.claim):
        return None
    claims = parts(body, "and")
    if (point := example(claims, goal, 100_000, 1)) is not None:
        text = say(
            f"Take {assignment(point)}. Then {words(body)}, by exact computation.",
            f"取 {assignment(point)}，精确计算可知 {words(body)}。",
        )
        return Proof("example", text)
    if solve(claims, goal, 1).status != "possible":
        return None
    among = declared(variables, body)
    return Proof("solver", say(f"The z3 solver found {among}.", f"z3 求解器找到了{among}。"))


def _by_integrality(goal: Goal) -> Proof | None:
    """An expression with a constant denominator is an integer, or a polynomial is a square."""
    if goal.claim.op not in ("integer", "square", "cube"):
        return None
    algebra, subject = Algebra(goal.hypotheses), goal.claim.args[0]
    top, bottom = sympy.together(algebra.expr(subject)).as_numer_denom()
    if algebra.generic or not algebra.bounds.whole(numerator := algebra.term(top)):
        return None
    if goal.claim.op == "integer":
        claim = make("divides", algebra.term(bottom), numerator)
        proof = prove(goal.claiming(claim)) if algebra.bounds.whole(claim.args[0]) else None
        return proof and combined(sentence(say("we show that ", "只需证 ") + words(claim)), proof)
    degree, (content, factors) = 2 if goal.claim.op == "square" else 3, sympy.factor_list(top / bottom)
    scale = sympy.real_root(content, degree) if content > 0 else None
    if scale is None or not scale.is_Integer or any(times % degree for _, times in factors):
        return None
    root = algebra.term(scale * sympy.Mul(*(factor ** (times // degree) for factor, times in factors)))
    if not algebra.bounds.whole(root):
        return None
    return Proof(
        "factorisation", sentence(say("expanding shows that ", "展开可知 ") + maths(make("eq", subject, root**degree)))
    )
