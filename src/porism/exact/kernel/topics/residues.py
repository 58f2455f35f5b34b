"""Sets of integers that congruences describe."""

import math

from porism.exact.claims.evaluate import Evaluator
from porism.exact.claims.surds import Inexact, TooLarge
from porism.exact.claims.terms import FALSE, TRUE, Term, all_of, contains, num
from porism.exact.claims.topics.exercise import at, fixed
from porism.exact.kernel.topics.derivatives import is_whole
from porism.exact.kernel.topics.work import Work

MAX_MODULUS = 100_000
_WHOLE_SETS = {Term("finite"): FALSE, Term("numbers", name="ℤ"): TRUE}


def _moduli(claim: Term) -> list[int]:
    if claim.op in ("and", "or", "not"):
        return [modulus for arg in claim.args for modulus in _moduli(arg)]
    if claim.op == "cong" and all(map(is_whole, claim.args)) and (modulus := fixed(claim.args[2])):
        return [int(modulus)]
    raise Inexact


def beyond(work: Work, left: Term, right: Term) -> Term | None:
    """A member of the first set that is not in the second. Integer polynomials agree on all of a residue class."""
    builders = [side for side in (left, right) if side.op == "builder" and contains(side, ["cong"])]
    if not builders or any(side not in (*builders, *_WHOLE_SETS) for side in (left, right)):
        raise Inexact
    if any(side.args[0].args[0].sort != "integer" for side in builders):
        raise Inexact
    n = builders[0].args[0].args[0]
    claims = [at(side.args[0], n) if side in builders else _WHOLE_SETS[side] for side in (left, right)]
    if (period := math.lcm(*_moduli(all_of(claims)))) > MAX_MODULUS:
        raise TooLarge
    evaluator = Evaluator(work=5_000_000)
    found = [[k for k in range(period) if evaluator.holds(claim, {n.name: k})] for claim in claims]
    for side, residues in zip((left, right), found, strict=True):
        if side in builders:
            work.note("residues", side.args[0], num(period), *map(num, residues))
    return next((num(k) for k in sorted(set(found[0]) - set(found[1]))), None)
