"""Divisibility by a table of residues: polynomials repeat modulo m, and so, in the end, do powers."""

import math
from dataclasses import dataclass, field
from itertools import product

import sympy

from porism.exact.claims.evaluate import Evaluator, Point, constant
from porism.exact.claims.language import listed, say
from porism.exact.claims.latex import latex, maths
from porism.exact.claims.surds import NoValue, Number
from porism.exact.claims.terms import (
    COMPARISONS,
    CONNECTIVES,
    FALSE,
    Term,
    all_of,
    free,
    make,
    names,
    negated,
    num,
    walk,
)
from porism.exact.claims.wording import words
from porism.exact.search.bounds import Bounds
from porism.exact.search.goal import Goal, Proof, Unsupported, table

_MAX_CASES = 60_000
_MAX_ROWS = 40
_MAX_UNSPLIT = 12
_MODULI = (2, 3, 4, 5, 7, 8, 9, 11, 13, 16, 19, 25, 27, 32, 37)


@dataclass
class _Periods:
    """For each variable: a period, and (for an exponent) the value from which it holds."""

    bounds: Bounds
    period: dict[str, int] = field(default_factory=dict)
    start: dict[str, int] = field(default_factory=dict)
    cycles: list[Term] = field(default_factory=list)
    """The congruences that make the powers repeat."""

    def claim(self, claim: Term) -> None:
        match claim.op, claim.args:
            case op, args if op in CONNECTIVES:
                for arg in args:
                    self.claim(arg)
            case "divides", (modulus, x):
                self.modulo(x, abs(constant(modulus) or 0))
            case "cong", (left, right, modulus):
                self.modulo(left - right, constant(modulus) or 0)
            case op, (left, right) if op in COMPARISONS:
                self.exactly(left - right)
            case _:
                raise Unsupported

    def exactly(self, term: Term) -> None:
        if term.op == "mod":
            self.modulo(term.args[0], constant(term.args[1]) or 0)
        elif term.op == "pow" and constant(term.args[0]) == -1:
            self.modulo(term.args[1], 2)
        elif term.op == "cases" and len(term.args) == 2:
            self.exactly(term.args[1])
        elif term.op in ("add", "mul", "neg", "div", "floor", "pow"):
            for arg in term.args:
                self.exactly(arg)
        elif free(term):
            raise Unsupported

    def modulo(self, term: Term, m: int) -> None:
        if not 0 < m <= 10**6:
            raise Unsupported
        match term.op, term.args:
            case _ if not free(term) and self.bounds.whole(term):
                pass
            case "var", _ if term.sort == "integer":
                self.period[term.name] = math.lcm(m, self.period.get(term.name, 1))
            case "add" | "mul" | "neg", args:
                for arg in args:
                    self.modulo(arg, m)
            case "pow", (base, exponent) if self.bounds.at_least(exponent, 0):
                self.modulo(base, m)
                if free(exponent):
                    self._exponent(constant(base), exponent, m)
            case "mod", _:
                self.exactly(term)
            case _:
                raise Unsupported

    def _exponent(self, base: int | None, exponent: Term, m: int) -> None:
        shared = sympy.factorint(m)
        # Powers settle once the prime powers that the base shares with m have filled up.
        lead = max((times for prime, times in shared.items() if base is None or base % prime == 0), default=0)
        coprime = math.prod(prime**times for prime, times in shared.items() if base is None or base % prime)
        cycle = sympy.reduced_totient(m) if base is None else sympy.n_order(base, coprime) if coprime > 1 else 1
        if base is not None and m > 1:
            self.cycles.append(make("cong", num(base) ** (lead + int(cycle)), num(base) ** lead if lead else 1, m))
        self.modulo(exponent, int(cycle))
        if self.bounds.at_least(exponent, lead):
            return
        for variable in free(exponent):
            if len(free(exponent)) > 1 or variable.name not in self.bounds.low:
                raise Unsupported
            low = int(self.bounds.low[variable.name])
            reach = (n for n in range(low, low + 40) if Bounds([make("ge", variable, n)]).at_least(exponent, lead))
            if (start := next(reach, None)) is None:
                raise Unsupported
            self.start[variable.name] = max(start, self.start.get(variable.name, start))

    def ranges(self, claims: list[Term]) -> dict[str, range]:
        in_exponents = names(*(part.args[1] for claim in claims for part in walk(claim) if part.op == "pow"))
        found = {}
        for name in sorted(names(*claims)):
            low = int(self.bounds.low.get(name, 0)) if name in in_exponents else 0
            found[name] = range(low, max(low, self.start.get(name, low)) + self.period.get(name, 1))
        if math.prod(map(len, found.values())) > _MAX_CASES:
            raise Unsupported
        return found


def _periodic(claim: Term, bounds: Bounds) -> bool:
    try:
        _Periods(bounds).claim(claim)
    except Unsupported:
        return False
    return True


def _consequences(hypotheses: tuple[Term, ...], bounds: Bounds) -> list[Term]:
    """The periodic hypotheses; a prime above q is also no multiple of q."""
    found = [h for h in hypotheses if free(h) and _periodic(h, bounds)]
    for p in (h.args[0] for h in hypotheses if h.op == "prime"):
        found += [make("not", make("divides", q, p)) for q in (2, 3, 5) if bounds.at_least(p, q + 1)]
    return [claim for claim in found if _periodic(claim, bounds)]


def _tabulated(given: list[Term], claim: Term, bounds: Bounds, goal: Goal) -> tuple[_Periods, list[Point]] | None:
    """The rows of one full period that satisfy `given`, if the claim holds in all of them."""
    periods = _Periods(bounds)
    periods.claim(all_of([*given, claim]))
    ranges, evaluator = periods.ranges([*given, claim]), _Modular(work=3_000_000)
    rows: list[Point] = []
    for values in product(*ranges.values()):
        goal.seconds(0)
        point = dict(zip(ranges, values, strict=True))
        try:
            if all(evaluator.holds(h, point) for h in given):
                if not evaluator.holds(claim, point):
                    return None
                rows.append(point)
        except NoValue:
            return None
    return periods, rows


class _Modular(Evaluator):
    """A row stands for its whole residue class, so 0^0 is 1 and conditions on the size of a number do not apply."""

    def _value(self, term: Term, point: Point) -> Number:
        if term.op == "cases":
            return self.value(term.args[1], point)
        return super()._value(term, point)

    def residue(self, term: Term, modulus: int, point: Point) -> int:
        if term.op == "pow":
            return pow(self.residue(term.args[0], modulus, point), self.whole(term.args[1], point, least=0), modulus)
        if term.op in ("add", "mul", "neg"):
            values = [self.residue(arg, modulus, point) for arg in term.args]
            return (
                sum(values) if term.op == "add" else math.prod(values) if term.op == "mul" else -values[0]
            ) % modulus
        return super().residue(term, modulus, point)


def by_residues(goal: Goal) -> Proof | None:
    bounds = Bounds(goal.hypotheses)
    if not free(goal.claim) or not _periodic(goal.claim, bounds):
        return None
    usable = _consequences(goal.hypotheses, bounds)
    moduli = [constant(part.args[0 if part.op == "divides" else -1]) for part in _atoms(goal.claim)]
    modulus = math.lcm(*(m for m in moduli if m))
    usable += [c for h in goal.hypotheses if h.op == "eq" and _periodic(c := make("cong", *h.args, modulus), bounds)]
    for given in ([], usable) if usable else ([],):
        try:
            if found := _tabulated(given, goal.claim, bounds, goal):
                return _proof(given, goal.claim, *found)
        except Unsupported:
            break
    return None


def by_prime_powers(goal: Goal) -> list[Term] | None:
    """Divisibility by a large number, as divisibility by each of its prime powers."""
    claim = goal.claim
    if claim.op not in ("divides", "cong"):
        return None
    m = abs(constant(claim.args[0 if claim.op == "divides" else 2]) or 0)
    if not _MAX_UNSPLIT < m < 10**15 or len(powers := sympy.factorint(m)) < 2:
        return None
    moduli = [num(prime**times) for prime, times in powers.items()]
    return [
        make("divides", q, claim.args[1]) if claim.op == "divides" else make("cong", *claim.args[:2], q) for q in moduli
    ]


def by_obstruction(goal: Goal) -> Proof | None:
    """Equations in integers that already fail modulo a small number."""
    failure = goal.failure
    bounds = Bounds(failure)
    equations = [claim for claim in failure if claim.op == "eq" and _periodic(make("cong", *claim.args, 2), bounds)]
    squares = [claim for claim in failure if claim.op in ("square", "cube")]
    given = _consequences(tuple(failure), bounds)
    for m in _MODULI if equations or squares else _MODULI[:1] * bool(given):
        reduced = [make("cong", *equation.args, m) for equation in equations]
        for square in squares:
            powers = sorted({k ** (2 if square.op == "square" else 3) % m for k in range(m)})
            reduced.append(Term("or", tuple(make("cong", square.args[0], r, m) for r in powers)))
        claim = negated(all_of(reduced or given))
        try:
            if m ** len(names(*reduced, *given)) < 5000 and (
                found := _tabulated(given if reduced else [], claim, bounds, goal)
            ):
                supposing = "" if goal.claim == FALSE else say("Suppose not. ", "用反证法。")
                consequence = words(all_of(reduced or given))
                lead = say(
                    f"{supposing}Then {consequence}. We show that this cannot be.",
                    f"{supposing}则 {consequence}。下证这不可能。",
                )
                return Proof("modular obstruction", f"{lead}\n\n{_proof(given if reduced else [], claim, *found).text}")
        except Unsupported:
            continue
    return None


def _atoms(claim: Term) -> list[Term]:
    return [part for part in walk(claim) if part.op in ("divides", "cong", "mod")]


def _span(letter: Term, span: range) -> str:
    return f"${span[0]} \\le {latex(letter)} \\le {span[-1]}$" if span[1:] else maths(make("eq", letter, span[0]))


def _proof(given: list[Term], claim: Term, periods: _Periods, rows: list[Point]) -> Proof:
    columns: list[Term] = []
    for atom in _atoms(claim):
        sides, modulus = (atom.args[1:], atom.args[0]) if atom.op == "divides" else (atom.args[:-1], atom.args[-1])
        columns += [make("mod", side, abs(constant(modulus) or 1)) for side in sides if free(side)]
    columns = list(dict.fromkeys(columns))
    ranges = periods.ranges([*given, claim])
    letters = {variable.name: variable for variable in free(*given, claim)}
    repeats = []
    for name in ranges:
        period = periods.period.get(name, 1)
        start = f" ({maths(make('ge', letters[name], periods.start[name]))})" if name in periods.start else ""
        repeats.append(
            say(f"{maths(letters[name])} grows by ${period}${start}", f"{maths(letters[name])} 增加 ${period}${start}")
        )
    spans = listed([_span(letters[name], span) for name, span in ranges.items()])
    cycles = listed([maths(cycle) for cycle in dict.fromkeys(periods.cycles)]) if periods.cycles else ""
    lead = say(f"Since {cycles}, the", f"由于 {cycles}，") if cycles else say("The", "")
    only = say(f", where {words(all_of(given))}", f" 中满足 {words(all_of(given))} 的情形") if given else ""
    text = say(
        f"{lead} remainders involved do not change when {' or '.join(repeats)}. "
        f"So it is enough to check {spans}{only}.",
        f"{lead}当 {' 或 '.join(repeats)} 时，所涉及的余数不变，故只需验证 {spans}{only}。",
    )
    if 0 < len(rows) <= _MAX_ROWS:
        cells = [[*map(str, row.values()), *(str(_Modular().value(c, row)) for c in columns)] for row in rows]
        header = [maths(letters[name]) for name in ranges] + [f"${latex(column)[1:-1]}$" for column in columns]
        text += (
            "\n\n"
            + table(header, cells)
            + "\n\n"
            + say(f"In every row, {words(claim)}.", f"每一行都有 {words(claim)}。")
        )
    else:
        text += say(
            f" In each of these {len(rows):,} cases, computation shows that {words(claim)}.",
            f"逐一计算这 {len(rows)} 种情形，均有 {words(claim)}。",
        )
    return Proof("residues", text)
