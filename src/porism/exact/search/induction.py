"""Proof by induction, for claims about sums, products, recurrences, powers and factorials."""

from dataclasses import replace

from porism.exact.claims.evaluate import constant
from porism.exact.claims.language import listed, say
from porism.exact.claims.latex import latex, maths
from porism.exact.claims.terms import (
    COMPARISONS,
    Term,
    all_of,
    free,
    joined,
    make,
    names,
    num,
    rewritten,
    substitute,
    walk,
)
from porism.exact.claims.wording import words
from porism.exact.search.algebra import Algebra
from porism.exact.search.bounds import Bounds, simple_bound
from porism.exact.search.goal import Goal, Proof, Prover, Unsupported, combined
from porism.exact.search.steps import from_previous

_EXTRA_BASES = (0, 1, 2, 4, 8)
_MAX_SHIFT = 8


def _drivers(claim: Term) -> list[Term]:
    """The integer variables on which the number of terms or factors depends."""
    places = {"sum": slice(1, 3), "prod": slice(1, 3), "member": slice(1), "pow": slice(1, 2), "factorial": slice(1)}
    inside = [arg for part in walk(claim) if part.op in places for arg in part.args[places[part.op]]]
    return [variable for variable in free(*inside) if variable.sort == "integer" and variable in free(claim)]


def _gap(a: Term, b: Term) -> int | None:
    gap = constant(Algebra().tidy(a - b))
    return gap if gap is not None and abs(gap) <= _MAX_SHIFT else None


def _at(term: Term, n: Term, shift: int) -> Term:
    return _tidied(substitute(term, {n.name: n + shift}), n) if shift else term


def _tidied(term: Term, n: Term) -> Term:
    """`term` with linear parts such as 2(n + 1) - 1 multiplied out."""

    def tidied(part: Term) -> Term:
        linear = part.op == "add" and all(p.op in ("add", "mul", "neg", "num") or p == n for p in walk(part))
        return Algebra().tidy(part) if linear and sum(p == n for p in walk(part)) == 1 else part

    return rewritten(term, tidied)


def _grown(series: Term, n: Term) -> Term:
    """A sum or product at n + 1, in terms of the same at n."""
    index, first, last, body = series.args
    if index.name == n.name:
        raise Unsupported
    added, dropped = _gap(_at(last, n, 1), last), _gap(_at(first, n, 1), first)
    for shift in (0, 1, -1):
        if added is not None and dropped is not None and Algebra().is_zero(_at(_at(body, n, 1), index, -shift) - body):
            added, dropped = added + shift, dropped + shift
            if added < 0 or dropped < 0 or (dropped and series.op == "prod"):
                break
            new = [substitute(body, {index.name: Algebra().tidy(last + j)}) for j in range(1, added + 1)]
            old = [-substitute(body, {index.name: Algebra().tidy(first + j)}) for j in range(dropped)]
            return Term("add" if series.op == "sum" else "mul", (series, *(_tidied(t, n) for t in new + old)))
    raise Unsupported


class _Step:
    """The claim at n + depth, with sums and sequence terms expressed by those that the hypotheses speak of."""

    def __init__(self, goal: Goal, n: Term, depth: int) -> None:
        self.goal, self.n, self.depth = goal, n, depth
        self.needs: list[Term] = []
        """What must hold of n for the recurrences to apply."""
        self.assumed = [self._lowered(self._advanced(goal.claim, shift)) for shift in range(depth)]
        self.wanted = self._lowered(self._advanced(goal.claim, depth))

    def _advanced(self, term: Term, shift: int) -> Term:
        if not shift or self.n.name not in names(term):
            return term
        if term.op in ("sum", "prod"):
            return self._advanced(_grown(term, self.n), shift - 1)
        if any(part.op in ("sum", "prod") for part in walk(term)):
            return term.having(self._advanced(arg, shift) for arg in term.args)
        return _at(term, self.n, shift)

    def _lowered(self, term: Term) -> Term:
        if term.op in ("sum", "prod") or not term.args:
            return term
        if term.op != "member" or self.n.name not in names(term):
            return term.having(map(self._lowered, term.args))
        sequence, index = self.goal.sequences[term.name], Algebra().tidy(term.args[0])
        others = [p.args[0] for p in walk(self.goal.claim) if p.op == "member" and p.name == term.name]
        if max((_gap(index, other) or 0 for other in others), default=0) < _order(sequence.index, sequence.rule):
            return term.having([index])
        self.needs.append(make("ge", index, sequence.first + len(sequence.initial)))
        return self._lowered(_tidied(substitute(sequence.rule, {sequence.index.name: index}), self.n))


def _order(index: Term, rule: Term) -> int:
    return max((_gap(index, part.args[0]) or 1 for part in walk(rule) if part.op == "member"), default=1)


def by_induction(goal: Goal, prove: Prover, letters: list[Term] | None = None) -> Proof | None:
    if not goal.may_induct:
        return None
    bounds = Bounds(goal.hypotheses)
    orders = [_order(sequence.index, sequence.rule) for sequence in goal.sequences.values()]
    for n in _drivers(goal.claim) if letters is None else letters:
        own = [h for h in goal.hypotheses if n.name in names(h)]
        # With any other hypothesis on n, the claim might not even be defined at the values in between.
        plain = all(
            (bound := simple_bound(h)) and bound[1] in ("ge", "gt") and constant(bound[2]) is not None for h in own
        )
        if not plain or n.name not in bounds.low:
            continue
        rest = replace(goal.about((h for h in goal.hypotheses if h not in own), goal.claim), may_induct=False)
        for depth in sorted({1, *orders}, reverse=True):
            if proof := _induct(rest, n, int(bounds.low[n.name]), depth, prove):
                return proof
    return None


def _induct(goal: Goal, n: Term, low: int, depth: int, prove: Prover) -> Proof | None:
    try:
        step = _Step(goal, n, depth)
    except Unsupported:
        return None
    hasty = replace(goal, patience=goal.patience / 4)
    for extra in _EXTRA_BASES if goal.claim.op != "eq" else _EXTRA_BASES[:3]:
        start = make("ge", n, low + extra)
        if step.needs and not prove(hasty.claiming(all_of(dict.fromkeys(step.needs)), start)):
            continue
        if stepped := _stepped(hasty.claiming(step.wanted, start), step.assumed, prove):
            cases = range(low, low + extra + depth)
            bases = [prove(hasty.at({n.name: num(case)})) for case in cases]
            return _written(step, cases, [base for base in bases if base], stepped) if all(bases) else None
    return None


def _stepped(goal: Goal, assumed: list[Term], prove: Prover) -> Proof | None:
    """The step. Where the hypotheses give the values of a sum or of sequence terms, they are simply put in."""
    values: dict[Term, Term] = {}
    for equation in (claim for claim in assumed if claim.op == "eq"):
        values |= {a: b for a, b in (equation.args, equation.args[::-1]) if a.op in ("sum", "prod", "member")}

    def put(term: Term) -> Term:
        return values.get(term) or term.having(map(put, term.args))

    if values and (proof := prove(goal.claiming(put(goal.claim)))):
        shown = f"$${latex(put(goal.claim))}$$" if goal.claim.op in COMPARISONS else words(put(goal.claim))
        return combined(say("By the induction hypothesis, this is", "由归纳假设，即要证"), shown, proof)
    return from_previous(goal, assumed[-1], prove) or prove(goal.claiming(goal.claim, *assumed))


def _written(step: _Step, cases: range, bases: list[Proof], stepped: Proof) -> Proof:
    n, depth = step.n, step.depth
    pieces: list[Proof | str] = [
        Proof("induction", say(f"We use induction on {maths(n)}.", f"对 {maths(n)} 用数学归纳法。"))
    ]
    for case, base in zip(cases, bases, strict=True):
        at = maths(make("eq", n, case))
        pieces.append(say(f"**Base case** {at}. {base.text}", f"**归纳奠基**：{at}。{base.text}"))
    known = listed([maths(joined("add", [n] + [num(shift)] * bool(shift))) for shift in range(depth)])
    start, wanted = maths(make("ge", n, cases[-depth])), step.wanted
    pieces += [
        say(
            f"**Step.** Let {start}, and suppose that the claim holds for {known}. For {maths(n + depth)} it reads",
            f"**归纳递推**：设 {start}，且结论对 {known} 成立。对 {maths(n + depth)}，要证",
        ),
        f"$${latex(wanted)}$$" if wanted.op in COMPARISONS else words(wanted),
        stepped.text,
        say("This completes the induction.", "由数学归纳法，结论成立。"),
    ]
    return Proof(
        "induction" + ", solver" * any("solver" in p.method for p in (*bases, stepped)), combined(*pieces).text
    )
