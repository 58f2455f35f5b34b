"""Turns a checked settlement into the `Decision` that a person reads."""

from collections.abc import Sequence

from porism.exact.claims.certificate import Settlement
from porism.exact.claims.language import listed, say
from porism.exact.claims.latex import maths, plain
from porism.exact.claims.problem import Problem
from porism.exact.claims.terms import FALSE, all_of, make, var
from porism.exact.claims.wording import sentence, words
from porism.exact.decision import Contradictory, Decision
from porism.exact.kernel.rules import Checked
from porism.exact.writing.prose import methods, paragraphs, prose

_MINOR = ("cases", "combining equations", "signs", "expansion", "computation")


def decision(problem: Problem, found: Settlement, proofs: Sequence[Checked]) -> Decision:
    """Raises `Contradictory` if that is the outcome."""
    if found.outcome == "contradictory":
        raise Contradictory(say("The hypotheses contradict each other.", "题设条件互相矛盾。"))
    method = _method(proofs)
    if found.outcome == "proved":
        return Decision("proved", proof=prose(proofs[0]), method=method, answer=_answer(problem, found))
    point = listed([maths(make("eq", var(name), value)) for name, value in found.point.items()])
    lead = sentence(say("take ", "取 ") + point) + say(" ", "") if point else ""
    closing = say("So the statement is false.", "故命题不成立。")
    return Decision(
        "refuted",
        counterexample={name: plain(value) for name, value in found.point.items()} or None,
        proof=paragraphs(lead + prose(proofs[0]), *map(prose, proofs[1:]), closing),
        method="counterexample" if point and method == "computation" else method,
    )


def _method(proofs: Sequence[Checked]) -> str:
    """The solver if it was used, or else the outermost method that says something about the proof."""
    used = [name for proof in proofs for name in methods(proof)]
    return min(
        used, key=lambda name: _MINOR.index(name) + 1 if name in _MINOR else -(name == "solver"), default="logic"
    )


def _answer(problem: Problem, found: Settlement) -> str | None:
    answers = (found.answer,) if found.answer else problem.answers
    if problem.task == "solve":
        return say("no solution", "无解") if found.answer == FALSE else words(all_of(answers))
    return maths(answers[0]) if problem.task == "ask" else None
