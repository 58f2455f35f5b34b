"""Settles which quantifier each letter belongs to, and refuses a reading in which that is unclear."""

from collections.abc import Iterator
from dataclasses import replace

from porism.exact.claims.language import Unreadable, say, unread
from porism.exact.claims.latex import latex
from porism.exact.claims.problem import Problem
from porism.exact.claims.terms import (
    BINDERS,
    EULER,
    IMAGINARY,
    ORDERS,
    Term,
    all_of,
    bound_by,
    free,
    joined,
    make,
    names,
    parts,
    quantified,
    substitute,
    walk,
)
from porism.exact.reading.grammar.kinds import IT, about
from porism.exact.reading.grammar.values import OPEN


def scoped(problem: Problem) -> Problem:
    problem = _with_selection(_opened(_with_constants(problem)))
    declared = names(*problem.hypotheses)
    problem = replace(problem, goal=_with_unknowns(problem.goal, declared))
    if problem.task != "solve":
        outside = names(*problem.terms)
        for term in problem.terms:
            _check_bindings(term, outside, declared)
    _check_shapes(problem)
    return problem


def _unclear(name: str) -> Unreadable:
    return Unreadable(say(f"It is not clear which values {name} ranges over.", f"{name} 的取值范围不明确。"))


def _with_constants(problem: Problem) -> Problem:
    """`i` and `e` are the constants, unless they are declared, constrained, asked for, or one of a row of letters."""
    everything = [part for term in problem.terms for part in walk(term)]
    letters = {part.name for part in everything if part.op == "var"}
    own = {part.args[0].name for part in everything if part.op in ("is", "member") and part.args[0].op == "var"}
    own |= {v.name for part in everything if part.op not in ("sum", "prod") for v in bound_by(part)}
    premises = [part.args[0] for part in everything if part.op == "implies"]
    given = [h for h in parts(all_of([*problem.hypotheses, *premises]), "and") if h.op in (*ORDERS, "eq", "ne")]
    own |= {h.args[0].name for h in given} | {problem.goal.name}
    # Nobody assumes "2e > 1" of the constant, but "i² = -1" is often said of it.
    own |= {name for h in given for name in names(h) if names(h) == {"e"} or (names(h) == {"i"} and h.op != "eq")}
    own |= {"e"} if letters & {"d", "f"} else set()
    own |= {"i"} if "j" in letters else set()
    constants = {name: value for name, value in (("i", IMAGINARY), ("e", EULER)) if name not in own}
    return problem.mapped(lambda term: substitute(term, constants))


def _opened(problem: Problem) -> Problem:
    """Moves the claim's leading "for all" and "if" among the hypotheses."""
    hypotheses, goal = list(problem.hypotheses), problem.goal
    while problem.task == "prove" and goal.op in ("forall", "implies"):
        if goal.op == "implies":
            hypotheses += parts(goal.args[0], "and")
        else:
            name = goal.args[0].name
            earlier = [h for h in hypotheses if name in names(h)]
            # "Let n be an integer. For all n > 1 …" goes on about the same n; "Let x > 0. For all real x …" may not.
            again = [part for part in walk(goal) if part.op == "is" and part.args[0].name == name]
            if any(h.op not in ("is", *ORDERS) or (again and h not in walk(goal)) for h in earlier):
                raise _unclear(name)
        goal = goal.args[1]
    return replace(problem, hypotheses=tuple(dict.fromkeys(hypotheses)), goal=goal)


def _selections(term: Term) -> Iterator[Term]:
    if term.op == "values":
        yield term
    else:
        for arg in term.args:
            yield from _selections(arg)


def _with_selection(problem: Problem) -> Problem:
    """In "Let x + y = 2. Find the largest xy", the hypotheses say which values to choose from."""
    chosen = [
        s for s in _selections(problem.goal) if s.args[0] == OPEN or names(s.args[0]) & names(*problem.hypotheses)
    ]
    if not chosen:
        return problem
    if len(chosen) > 1:
        raise _unclear(latex(chosen[0].args[2]))
    subject, condition, value = chosen[0].args
    if subject == OPEN:
        taken = list(problem.hypotheses)
        variables = free(value, condition, *taken)
        described = names(condition, *taken)
        # With a parameter, as in "let a > 0; find the least x² + a", some letters vary and others do not.
        if _mixed(variables) or not variables or (described and names(value) - described):
            raise _unclear(", ".join(variable.name for variable in variables))
        subject = joined("tuple", variables)
    else:
        taken = [h for h in problem.hypotheses if names(h) & names(subject)]
    filled = make("values", subject, all_of([*taken, condition]), value)

    def put(term: Term) -> Term:
        return filled if term == chosen[0] else term.having(map(put, term.args))

    return replace(problem, hypotheses=tuple(h for h in problem.hypotheses if h not in taken), goal=put(problem.goal))


def _mixed(variables: list[Term]) -> bool:
    """Whether letters used for unknowns stand beside letters used for parameters."""
    return len({variable.name[0] in "xyzw" for variable in variables}) > 1


def _with_unknowns(term: Term, declared: set[str]) -> Term:
    if term.op != "solvable":
        inner = declared | {variable.name for variable in bound_by(term)}
        return term.having(_with_unknowns(arg, inner) for arg in term.args)
    equation, kind = term.args
    unknowns = [variable for variable in free(equation) if variable.name not in declared]
    said = about(kind, *unknowns)
    # A "nonzero solution" in two unknowns may have one zero.
    if not unknowns or said is None or _mixed(unknowns) or (len(unknowns) > 1 and make("ne", IT, 0) in walk(kind)):
        raise _unclear(", ".join(sorted(names(equation))))
    return quantified("exists", unknowns, all_of([said, equation]))


def _check_bindings(term: Term, outside: set[str], declared: set[str]) -> None:
    bound = {variable.name for variable in bound_by(term)}
    # A sum may reuse a declared letter as its index. An undeclared one has probably slipped out of the sum.
    if clash := bound & (outside - declared if term.op in ("sum", "prod") else outside):
        raise _unclear(min(clash))
    if term.op in BINDERS and term.op not in ("sum", "prod"):
        outside, declared = outside | bound, declared | bound
    for arg in term.args:
        _check_bindings(arg, outside, declared)


def _check_shapes(problem: Problem) -> None:
    """Tuples are only asked for or given as answers; nothing is left of the grammar's placeholders."""
    shapes = {len(parts(term, "tuple")) for term in (problem.goal, *problem.answers)}
    pending = [part for term in problem.terms for part in (parts(term, "tuple") if problem.task == "ask" else [term])]
    if problem.task == "ask" and len(shapes) > 1:
        raise unread(latex(problem.answers[0]))
    while pending:
        term = pending.pop()
        if term.op in ("tuple", "solvable", "distinct") or term == IT:
            raise unread(latex(term))
        if term.op == "values":
            if term.args[0] == OPEN:
                raise _unclear(latex(term.args[2]))
            pending += [term.args[1], *parts(term.args[2], "tuple")]
        else:
            pending += term.args
