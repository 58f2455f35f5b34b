"""Claims without variables, which are settled by computing."""

from porism.exact.claims.evaluate import Evaluator
from porism.exact.claims.goal import Goal
from porism.exact.kernel.rules import require, rule


@rule("compute", unguarded=True)
def compute(goal: Goal) -> list[Goal]:
    """The evaluator finds the claim true. It refuses whatever is undefined."""
    require(Evaluator(goal.sequences, work=2_000_000).holds(goal.claim, {}), "The computation shows the opposite.")
    return []
