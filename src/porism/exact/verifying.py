"""Rechecks a certificate with the reader and the kernel alone: the same judge, with no search behind it."""

from porism.exact.claims.certificate import Certificate, Invalid, Settlement, claim_text
from porism.exact.claims.language import say
from porism.exact.claims.problem import Problem
from porism.exact.decision import Decision, Unsettled, Verification
from porism.exact.judge import judge
from porism.exact.kernel.outcomes import check
from porism.exact.kernel.rules import Checked
from porism.exact.writing.lean.export import lean
from porism.exact.writing.verdict import decision


def verified(problems: list[Problem], certificate: Certificate) -> Verification:
    """Whether the certificate gives its verdict on `problems`, the fresh readings of its statement."""
    used: dict[str, tuple[Problem, Settlement, tuple[Checked, ...]]] = {}
    other = say("It is about another claim than the statement makes.", "证书所证的不是这个命题。")

    def settle(problem: Problem) -> Decision:
        if (found := certificate.settlements.get(claim := claim_text(problem))) is None:
            raise Unsettled(other)
        used[claim] = problem, found, check(problem, found)
        return decision(problem, found, used[claim][2])

    try:
        result = judge(problems, settle, lambda _: None)
    except Invalid as error:
        return Verification(False, reason=str(error))
    if result.verdict != certificate.verdict or len(used) != len(certificate.settlements):
        return Verification(False, reason=result.reason or other)
    shown = next(settled for settled in used.values() if settled[1].outcome == result.verdict)
    return Verification(True, result.verdict, result.reading, lean=lean(*shown))
