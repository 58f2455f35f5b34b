"""What a decider is given and what it returns."""

import time
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace

from porism.exact.claims.evaluate import Recurrence
from porism.exact.claims.terms import Term, all_of, free, negated, parts, substitute
from porism.exact.decision import OutOfTime


class Unsupported(Exception):
    """The formula lies outside what this decider handles."""


@dataclass(frozen=True)
class Goal:
    """The claim, for all values of the free variables that satisfy the hypotheses. Everything in it is defined."""

    hypotheses: tuple[Term, ...]
    claim: Term
    deadline: float
    sequences: Mapping[str, Recurrence] = field(default_factory=dict)
    patience: float = 1.0
    """Scales the time that each call to the solver may take."""
    may_induct: bool = True
    started: tuple[float, float] = field(default_factory=lambda: (time.monotonic(), time.process_time()))

    @property
    def variables(self) -> list[Term]:
        return free(*self.hypotheses, self.claim)

    @property
    def failure(self) -> list[Term]:
        """What holds at a counterexample."""
        return parts(all_of([*self.hypotheses, negated(self.claim)]), "and")

    def about(self, hypotheses: Iterable[Term], claim: Term) -> "Goal":
        return replace(self, hypotheses=tuple(dict.fromkeys(parts(all_of(hypotheses), "and"))), claim=claim)

    def claiming(self, claim: Term, *further: Term) -> "Goal":
        return self.about([*self.hypotheses, *further], claim)

    def at(self, values: Mapping[str, Term]) -> "Goal":
        return self.about((substitute(h, values) for h in self.hypotheses), substitute(self.claim, values))

    def seconds(self, wanted: float) -> float:
        """How long the next step may take: longer on a busy machine, so that load seldom changes a verdict."""
        left = self.deadline - time.monotonic()
        if left <= 0:
            raise OutOfTime
        waited, worked = time.monotonic() - self.started[0], time.process_time() - self.started[1]
        return min(wanted * self.patience * max(1, (waited + 0.05) / (worked + 0.05)), left)


@dataclass(frozen=True)
class Proof:
    method: str
    text: str


Prover = Callable[[Goal], Proof | None]


def combined(*pieces: Proof | str) -> Proof:
    """Paragraphs and proofs, one after another."""
    methods = [name for piece in pieces if isinstance(piece, Proof) for name in piece.method.split(", ") if name]
    texts = [piece.text if isinstance(piece, Proof) else piece for piece in pieces]
    return Proof(", ".join(dict.fromkeys(methods)), "\n\n".join(filter(None, texts)))


def table(header: list[str], rows: list[list[str]]) -> str:
    # A bar inside a formula would end the cell.
    lines = [[cell.replace("|", r"\vert ") for cell in row] for row in (header, ["---"] * len(header), *rows)]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)
