"""Shows that a recurrence never divides by zero or the like, however far it runs."""

from collections.abc import Iterator

from porism.exact.claims.evaluate import Recurrence
from porism.exact.claims.terms import TRUE, Term, all_of, make, rewritten, substitute, var, walk
from porism.exact.search.conditions import Guard
from porism.exact.search.goal import Goal
from porism.exact.search.prover import prove
from porism.exact.search.search import example, satisfies

_TERM = var("□")


def never_undefined(sequence: Recurrence, blank: Goal) -> bool:
    """Whether some range holds the first terms, keeps the rule defined, and is never left."""
    members = dict.fromkeys(part for part in walk(sequence.rule) if part.op == "member")
    earlier = {member: var(f"□_{at}", member.sort) for at, member in enumerate(members)}
    rule = rewritten(sequence.rule, lambda part: earlier.get(part, part))
    conditions = [condition.claim for condition in dict.fromkeys(Guard(blank.sequences).conditions(rule))]
    start = make("ge", sequence.index, sequence.first + len(sequence.initial))
    real = all(variable.sort != "complex" for variable in earlier.values())
    for inside in _ranges(sequence) if real else [TRUE]:
        if not satisfies({}, [substitute(inside, {_TERM.name: value}) for value in sequence.initial], blank):
            continue
        given = [start, *(substitute(inside, {_TERM.name: variable}) for variable in earlier.values())]
        wanted = [*conditions, substitute(inside, {_TERM.name: rule})]
        # Innermost first: each condition makes sense once those before it hold.
        goals = (blank.about(given + wanted[:at], claim) for at, claim in enumerate(wanted) if claim != TRUE)
        if all(example(goal.failure, goal, 2000) is None and prove(goal) for goal in goals):
            return True
    return False


def _ranges(sequence: Recurrence) -> Iterator[Term]:
    yield TRUE
    for op in ("gt", "ge", "lt"):
        yield from (make(op, _TERM, bound) for bound in (0, 1, 2, sequence.initial[0]))
    yield all_of([make("ge", _TERM, 0), make("lt", _TERM, 1)])
