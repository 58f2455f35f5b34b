"""Prose for computations, and for steps that a solver vouches for."""

from porism.exact.claims.certificate import SOLVER
from porism.exact.claims.language import say
from porism.exact.claims.wording import words
from porism.exact.kernel.rules import Checked
from porism.exact.writing.prose import writes


@writes("compute", "computation")
def _computed(step: Checked) -> str:
    claim = words(step.goal.claim)
    return say(f"By direct computation, {claim}.", f"直接计算可知 {claim}。")


@writes(SOLVER, "solver")
def _vouched(step: Checked) -> str:
    claim = words(step.goal.claim)
    return say(
        f"A solver (z3 or SymPy) reports that this gives {claim}. It offers no argument, and Porism's kernel has not "
        "checked this step; an independent test of many values found nothing against it.",
        f"求解器（z3 或 SymPy）判定由此可得 {claim}。求解器不给出论证，这一步未经 Porism 内核检验；"
        "独立地代入大量数值检验，未发现反例。",
    )
