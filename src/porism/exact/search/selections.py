"""Finds what a question asks for. A search only proposes the answer; a proof then shows that nothing was missed."""

import sympy

from porism.exact.claims import surds
from porism.exact.claims.domains import sort_of
from porism.exact.claims.evaluate import Point, as_term, value
from porism.exact.claims.language import say
from porism.exact.claims.latex import latex, maths
from porism.exact.claims.terms import (
    Term,
    all_of,
    any_of,
    free,
    fresh,
    joined,
    make,
    num,
    parts,
    quantified,
    substitute,
)
from porism.exact.claims.wording import assignment, words
from porism.exact.search.algebra import Algebra
from porism.exact.search.cases import all_points
from porism.exact.search.closed import Calculator
from porism.exact.search.goal import Goal, Proof, Unsupported, combined
from porism.exact.search.prover import prove
from porism.exact.search.search import example, examples, satisfies
from porism.exact.search.solver import solve

_MOST_SOLUTIONS = 60


def _at(term: Term, point: Point, goal: Goal) -> Term:
    if term.op == "tuple":
        return term.having(_at(arg, point, goal) for arg in term.args)
    try:
        return Calculator(goal.sequences, work=2_000_000).simplest(
            substitute(term, {n: as_term(v) for n, v in point.items()})
        )
    except surds.NoValue as error:
        raise Unsupported from error


def equal(term: Term, wanted: Term) -> Term:
    return all_of(make("eq", a, b) for a, b in zip(parts(term, "tuple"), parts(wanted, "tuple"), strict=True))


def some_point(claims: list[Term], term: Term, goal: Goal) -> Point | None:
    """A point at which the claims hold, with a value for every variable of `term` too."""
    return example([*claims, *(make("eq", variable, variable) for variable in free(term))], goal, 30_000, 1.5)


def some_value(term: Term, goal: Goal) -> Term | None:
    """A value that an expression takes under the goal's hypotheses."""
    claims = list(goal.hypotheses)
    if (point := some_point(claims, term, goal)) is not None:
        return _at(term, point, goal)
    # The variables may be of high degree, or never be pinned down, while the value is simple.
    marks = Term("tuple", tuple(Term("var", name=f"v{at}", sort="real") for at in range(len(parts(term, "tuple")))))
    if (point := solve([*claims, equal(term, marks)], goal, 2).point) is None:
        return None
    return joined("tuple", (as_term(point[mark.name]) for mark in marks.args))


def all_values(term: Term, goal: Goal) -> tuple[list[Term], Proof] | None:
    """The values of an expression under the goal's hypotheses, if they are few."""
    claims = [*goal.hypotheses, *(make("eq", v, v) for v in free(term) if v not in free(*goal.hypotheses))]
    if exhausted := all_points(claims, goal, solver=False) or all_points(claims, goal, solver=True):
        found = list(dict.fromkeys(_at(term, point, goal) for point in exhausted[0]))
        return found, combined(Proof("cases", exhausted[1]), _listing(term, found))
    found = []
    while len(found) < _MOST_SOLUTIONS:
        others = [any_of(make("ne", *e.args) for e in parts(equal(term, known), "and")) for known in found]
        if (point := some_point([*claims, *others], term, goal)) is None:
            complete = prove(goal.claiming(any_of(equal(term, known) for known in found)))
            lead = say(" Substituting confirms each. There is no other:", "代入可逐一验证。再证没有其他的值：") * bool(
                found
            )
            return (found, combined(_listing(term, found) + lead, complete)) if complete else None
        found.append(_at(term, point, goal))
        goal.seconds(0)
    return None


def in_order(found: list[Term]) -> list[Term]:
    def size(term: Term) -> list[int]:
        return [surds.floor(surds.multiply(surds.real_part(value(part)), 10**20)) for part in parts(term, "tuple")]

    return sorted(found, key=size)


def _listing(term: Term, found: list[Term]) -> str:
    if not found:
        return say("There is no solution.", "无解。")
    shown = [latex(known) for known in in_order(found)]
    shown = [*shown[:8], r"\dots", *shown[-2:]] if len(shown) > 30 else shown
    return say(
        f"The values of {maths(term)} are ${', '.join(shown)}$.", f"{maths(term)} 的取值为 ${', '.join(shown)}$。"
    )


def selected(op: str, term: Term, goal: Goal, hint: Term | None) -> tuple[Term, Proof] | None:
    """The least, greatest, only or total value of an expression under the goal's hypotheses, or their number."""
    if op in ("least", "greatest"):
        return _extreme(term, goal, 1 if op == "least" else -1, hint)
    if op != "only" and any(map(_repeats_a_root, goal.hypotheses)):
        return None
    if not (result := all_values(term, goal)) or (op == "only" and len(result[0]) != 1):
        return None
    found, proof = result
    if op == "count":
        return num(len(found)), combined(proof, say(f"That makes ${len(found)}$.", f"共 ${len(found)}$ 个。"))
    return (_at(joined("mul" if op == "product" else "add", found), {}, goal), proof) if found else None


def _repeats_a_root(claim: Term) -> bool:
    """Whether roots might be counted with their multiplicity."""
    if claim.op != "eq" or len(free(claim)) != 1:
        return False
    algebra = Algebra()
    top = algebra.numerator(algebra.expr(claim.args[0] - claim.args[1]))
    return bool(top.free_symbols) and top.is_polynomial() and any(times > 1 for _, times in sympy.sqf_list(top)[1])


def _extreme(term: Term, goal: Goal, direction: int, hint: Term | None) -> tuple[Term, Proof] | None:
    claims, better = list(goal.hypotheses), "lt" if direction > 0 else "gt"
    point = some_point([*claims, make("eq", term, hint)], term, goal) if hint and not free(hint) else None
    for search in (None, _best_simple, _best_by_solver):
        if search is not None:
            point = search(term, goal, better)
        if point is None:
            continue
        best = _at(term, point, goal)
        if example([*claims, make(better, term, best)], goal, 4000, 0.5) is not None:
            continue
        bound = make("ge" if direction > 0 else "le", term, best)
        if proof := prove(goal.claiming(bound)):
            reached = say(
                f"At {assignment(point)} the conditions hold, and the value is {maths(best)}. "
                f"It remains to show that always {words(bound)}.",
                f"当 {assignment(point)} 时条件成立，取值为 {maths(best)}。下证恒有 {words(bound)}。",
            )
            return best, combined(reached, proof)
    return None


def _best_simple(term: Term, goal: Goal, better: str) -> Point | None:
    best: Point | None = None
    for point in examples(list(goal.hypotheses), goal, 20_000, free(*goal.hypotheses, term)):
        if best is None or satisfies(
            point, [make(better, term, substitute(term, {n: as_term(v) for n, v in best.items()}))], goal
        ):
            best = point
    return best


def _best_by_solver(term: Term, goal: Goal, better: str) -> Point | None:
    claims, variables = list(goal.hypotheses), free(*goal.hypotheses, term)
    if sort_of(term) == "integer":
        return _descended(term, goal, better)
    rivals: dict[str, Term] = {}
    for variable in variables:
        rivals[variable.name] = fresh(variable.sort, term, *claims, *rivals.values())
    beaten = all_of([substitute(all_of(claims), rivals), make(better, substitute(term, rivals), term)])
    point = solve([*claims, make("not", quantified("exists", rivals.values(), beaten))], goal, 2).point
    return point if point is not None and satisfies(point, claims, goal) else None


def _descended(term: Term, goal: Goal, better: str) -> Point | None:
    """Improves an integer value in strides that double while they succeed and halve when they fail."""
    claims, stride = list(goal.hypotheses), 1
    best = some_point(claims, term, goal)
    for _ in range(80):
        if best is None or stride == 0:
            break
        target = _at(term, best, goal) + (stride - 1) * (1 if better == "gt" else -1)
        point = example([*claims, make(better, term, target)], goal, 0, 0.5)
        best, stride = (point, stride * 2) if point is not None else (best, stride // 4 or int(stride > 1))
    return best
