"""Builds proofs step by step. Each step is tried on the kernel, which says what goals it leaves."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace

from sympy.polys.polyerrors import BasePolynomialError

from porism.exact.claims.certificate import Invalid, Step
from porism.exact.claims.goal import Goal
from porism.exact.claims.surds import NoValue
from porism.exact.claims.terms import Term
from porism.exact.kernel.rules import goals_left
from porism.exact.search.clock import seconds

Prove = Callable[[Goal], Step | None]
Method = Callable[[Goal, "Prover"], Step | None]
ROUTINE, BRIEF, FULL = range(3)
"""Degrees of effort: for a side condition, for a lemma that may well be false, and for the claim itself."""
_DEEPEST = 40


class Unsupported(Exception):
    """The formula lies outside what this method handles."""


class Stuck(Exception):
    """A step that loses nothing led to a goal that could not be proved, so no other method need be tried."""


def committed(step: Step | None) -> Step:
    if step is None:
        raise Stuck
    return step


@dataclass(frozen=True, eq=False)
class Prover:
    """Call it on a goal to get a proof, or None."""

    methods: Callable[[Goal, "Prover"], Iterable[Method]]
    effort: int = FULL
    used: frozenset[object] = frozenset()
    """Marks of the moves made on the way to this goal that must not be made again."""
    depth: int = 0
    known: dict[object, Step | None] = field(default_factory=dict)

    def __call__(self, goal: Goal) -> Step | None:
        seconds()
        key = (goal.hypotheses, goal.claim, goal.guarded, self.effort, self.used)
        if key not in self.known and self.depth < _DEEPEST:
            self.known[key] = None  # A goal that comes up within its own proof fails there.
            try:
                self.known[key] = replace(self, depth=self.depth + 1).first(goal, self.methods(goal, self))
            except BaseException:
                del self.known[key]
                raise
        return self.known.get(key)

    def first(self, goal: Goal, methods: Iterable[Method]) -> Step | None:
        for method in methods:
            try:
                if step := method(goal, self):
                    return step
            except (Unsupported, Invalid, NoValue, BasePolynomialError, OverflowError):
                continue
            except Stuck:
                break
        return None

    @property
    def routine(self) -> "Prover":
        if self.effort == ROUTINE:
            return replace(self, used=self.used & {"lemmas", "linear"}, depth=self.depth + 8)
        return replace(self, effort=ROUTINE, used=frozenset(), depth=16)

    @property
    def linear(self) -> "Prover":
        """For the conditions of a lemma that is only proposed: linear combinations of the hypotheses, and no more."""
        return self.routine.after("lemmas", "linear")

    @property
    def brief(self) -> "Prover":
        return replace(self, effort=min(self.effort, BRIEF))

    def after(self, *marks: object) -> "Prover":
        return replace(self, used=self.used | {*marks})

    def by(
        self, goal: Goal, rule: str, *terms: Term, then: Sequence[Prove] = (), others: Prove | None = None
    ) -> Step | None:
        """A proof that begins with this step. `then` proves the last goals left, and `others` those before them."""
        try:
            left = goals_left(goal, rule, terms)
        except Invalid:
            return None
        provers = [others or self.routine] * (len(left) - len(then)) + list(then)[max(0, len(then) - len(left)) :]
        steps = []
        for one, prove in zip(left, provers, strict=True):
            if (step := prove(one)) is None:
                return None
            steps.append(step)
        return Step(rule, terms, tuple(steps))

    def citing(self, rule: str, *terms: Term, others: Prove | None = None) -> Prove:
        return lambda goal: self.by(goal, rule, *terms, others=others)

    def having(self, goal: Goal, lemmas: Sequence["Lemma"], then: Prove) -> Step | None:
        """Proves the lemmas in order, and then the goal with their help."""
        if not lemmas:
            return then(goal)
        first, rest = lemmas[0], lemmas[1:]
        if first.claim in goal.hypotheses:
            return self.having(goal, rest, then)
        return self.by(goal, "have", first.claim, then=[first.prove, lambda left: self.having(left, rest, then)])

    def splitting(self, goal: Goal, alternatives: "Lemma") -> Step | None:
        """Proves the goal in each case of a disjunction."""
        if alternatives.claim.op != "or":
            return self.having(goal, [alternatives], self)
        return self.by(
            goal, "cases", alternatives.claim, then=[alternatives.prove, *[self] * len(alternatives.claim.args)]
        )


@dataclass(frozen=True)
class Lemma:
    claim: Term
    prove: Prove
