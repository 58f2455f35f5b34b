"""Looks for products of hypotheses and squares that add up to zero: a Positivstellensatz certificate.

The products are the columns of a linear programme. The first squares are those that a person would try. If these are
not enough, the programme's dual solution points to the square that helps most, which is rounded and added.
"""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from fractions import Fraction
from functools import cached_property
from itertools import combinations, islice, product
from typing import Any

import numpy as np

from porism.exact.claims.surds import Rational, Surd
from porism.exact.claims.terms import make, num, var, walk
from porism.exact.kernel import polynomials
from porism.exact.kernel.polynomials import ONE, Monomial, Poly, total
from porism.exact.search.clock import seconds
from porism.exact.search.linear import Estimate, exact_weights
from porism.exact.search.solver import solve
from porism.exact.search.system import Combination, Fact, Product, System, gathered

Place = Mapping[int, Rational]
_STRICT: Monomial = (-1,)
"""An extra coordinate that counts the positive products, so that one of them must be used."""
_MOST_PRODUCTS = 400
_MOST_COLUMNS = 6000
_MOST_BASIS = 40
_MOST_ROUNDS = 40
_EXACT_UP_TO = 60
_GRID = (1, 0, 2, -1, Fraction(1, 2), 3, Fraction(1, 3), -2)


def value_at(poly: Poly, place: Place) -> Rational:
    return sum(c * math.prod(place[atom] for atom in m) for m, c in poly.terms.items())


def _vector(one: Product) -> Mapping[Monomial, Rational]:
    return {**one.poly.terms, _STRICT: 1} if one.strict else one.poly.terms


class Squares:
    def __init__(self, system: System) -> None:
        self.system, self.atoms = system, system.real_atoms
        real = [fact for fact in system.nonzeros if fact.poly.variables <= {*self.atoms}]
        squared = [Fact(tuple(f**2 for f in z.factors), system.reduced(z.poly**2), "gt", z.lemma) for z in real]
        known = {fact.poly for fact in system.facts if fact.sign == "gt"}
        self.nonzeros = [s for z, s in zip(real, squared, strict=True) if not {z.poly, z.poly * -1} & known]
        self.degree = max((poly.degree for poly in system.polys), default=0)

    def linear(self) -> Combination | None:
        """Each fact once, and those monomials whose sign is plain."""
        system = self.system
        facts = [*filter(None, [system.denial]), *system.facts, *self.nonzeros]
        columns = [Product((), ONE, ONE), *(Product((fact,), ONE, fact.poly) for fact in facts)]
        single = {min(f.poly.variables): f for f in system.facts if system.is_floor(f.poly) and len(f.poly.terms) == 1}
        for monomial in dict.fromkeys(m for poly in system.polys for m in poly.terms if len(m) > 1):
            signed = [single[atom] for atom in monomial if atom in single]
            rest = [atom for atom in monomial if atom not in single]
            if rest[::2] == rest[1::2] and {*rest} <= {*self.atoms}:
                poly = polynomials.product(f.poly for f in signed) * Poly.of(1, *rest)
                columns.append(Product(tuple(signed), Poly.of(1, *rest[::2]), poly))
        return self._solved(columns, system.multiples(0, (), 100))

    def nonlinear(self, degree: int, *, multiplied: bool, thorough: bool) -> Combination | None:
        """Products up to this degree. If `multiplied`, the denial of the claim may be a factor of them too."""
        system, denial = self.system, self.system.denial
        facts = [*([denial] if denial and multiplied else []), *system.facts, *self.nonzeros]
        polys = [fact.poly for fact in (*facts, *system.zeros, *filter(None, [denial]))]
        even = all(len({*map(len, p.terms)}) == 1 for p in polys) and not system.algebra.powers
        even &= bool(denial) and (multiplied or degree == self.degree)
        plain = self._products(facts, degree)
        columns = [one for one in plain if not even or one.poly.degree == degree]
        columns += [Product((denial,), ONE, denial.poly)] if denial and not multiplied else []
        multiples = system.multiples(degree, system.atoms, 600)
        if found := self._solved(columns, multiples):
            return found
        # A repeated factor is a square already.
        weights = [
            one
            for one in plain
            if len({*one.facts}) == len(one.facts) <= 4 and one.poly.degree + 2 <= degree + self._slack
        ]
        for one in weights:
            roots = (r for r in self._natural_roots if one.poly.degree + 2 * r.degree <= degree + self._slack)
            columns += [self._times(one, root) for root in roots]
        if found := self._solved(columns, multiples):
            return found
        bases = []
        for one in weights:
            room = (degree - one.poly.degree) // 2
            sizes = [room] * ((degree - one.poly.degree) % 2 == 0) if even else range(room + 1)
            monomials = [m for size in sizes for m in system.monomials(self.atoms, size)]
            if 0 < len(monomials) <= _MOST_BASIS and len(columns) < _MOST_COLUMNS:
                seconds()
                places = [place for place in self.places if value_at(one.poly, place) or denial in one.facts]
                places = [] if denial in one.facts else places
                columns += [self._times(one, root) for root in _binomials(monomials, places)]
                bases.append((one, _vanishing(monomials, places)))
        found = self._solved(columns, multiples)
        return found or (self._generated(columns, multiples, bases) if thorough else None)

    @property
    def _slack(self) -> int:
        """The square of a root has a lower degree than it seems to."""
        return 2 * bool(self.system.algebra.powers)

    def _times(self, one: Product, root: Poly) -> Product:
        return Product(one.facts, root, self.system.reduced(one.poly * (root * root)))

    def _products(self, facts: Sequence[Fact], degree: int) -> list[Product]:
        found = layer = [(0, Product((), ONE, ONE))]
        for _ in range(max(degree, 1) + 1):
            seconds()
            grown = (
                (at, Product((*one.facts, fact), ONE, self.system.reduced(one.poly * fact.poly)))
                for start, one in layer
                for at, fact in islice(enumerate(facts), start, None)
                if not one.facts or (fact.poly.degree and self._size(one.poly) + self._size(fact.poly) <= degree)
            )
            layer = list(islice(grown, max(0, _MOST_PRODUCTS - len(found))))
            found = found + layer
        return [one for _, one in found if one.poly or one.strict]

    def _size(self, poly: Poly) -> int:
        """The degree, in which fixed numbers such as √2 do not count."""
        return max((sum(atom in self._unknowns for atom in m) for m in poly.terms), default=0)

    @cached_property
    def _unknowns(self) -> set[int]:
        return {*self.system.algebra.unknowns(*self.system.polys)}

    @cached_property
    def _natural_roots(self) -> list[Poly]:
        """What the statement itself squares, and what completing the square gives."""
        algebra, denial = self.system.algebra, self.system.denial
        powers = (p for term in self.system.goal.terms for p in walk(term) if p.op == "pow" and p.args[1] == num(2))
        roots = [algebra.numerator(power.args[0]) for power in powers]
        roots += [Poly.of(1, a) - Poly.of(1, b) for a, b in combinations(self.atoms[:6], 2)]
        for poly in [denial.poly] if denial else self.system.polys:
            for atom in sorted(poly.variables & self._unknowns):
                if max(by_power := poly.in_powers_of(atom), default=0) == 2:
                    a, b, c = (by_power.get(k, Poly()) for k in (2, 1, 0))
                    roots.append(a * Poly.of(2, atom) + b)
                    poly = self.system.reduced(a * c * 4 - b * b) if a.constant else poly
        roots += [Poly.of(1, atom) for atom in self.atoms]
        roots += [Poly.of(1, a) + Poly.of(1, b) for a, b in combinations(self.atoms[:6], 2)]
        return list(dict.fromkeys(r.primitive()[1] for r in roots if r.degree and r.variables <= {*self.atoms}))

    @cached_property
    def places(self) -> list[Place]:
        """Rational points at which the claim holds with equality. Every square must vanish there."""
        system, atoms = self.system, self.system.atoms
        if atoms != self.atoms:
            return []
        powers = [Poly.of(1, *[a] * k) - p for a, (k, p, _) in system.algebra.powers.items() if a in atoms]
        zeros = [f.poly for f in (*filter(None, [system.denial]), *system.zeros)]
        zeros += [p for p in powers if p.variables <= {*atoms}]
        width = max(2, min(len(_GRID), int(700 ** (1 / max(len(atoms), 1)))))
        grid = (dict(zip(atoms, values, strict=True)) for values in product(_GRID[:width], repeat=len(atoms)))
        found: list[Place] = [
            place
            for place in islice(grid, 1100)
            if not any(value_at(p, place) for p in zeros) and all(value_at(f.poly, place) >= 0 for f in system.facts)
        ]
        if any(all(place.values()) for place in found) or not system.denial:
            return found[:60]
        letters = {atom: var(f"t_{atom}", "real") for atom in atoms}
        shadow = type(system.algebra)()
        shadow.atoms = [letters.get(atom, num(0)) for atom in range(len(system.algebra.atoms))]
        claims = [make("eq", shadow.term(p), 0) for p in zeros] + [
            make(f.sign, shadow.term(f.poly), 0) for f in system.facts
        ]
        claims += [make("ne", letters[atoms[0]], 0)] * bool(found)
        point = solve(claims, {}, 0.3).point or {}
        values = {atom: point.get(letter.name) for atom, letter in letters.items()}
        place = {atom: x for atom, x in values.items() if x is not None and not isinstance(x, Surd)}
        return found[:60] + [place] * (len(place) == len(atoms) and not any(value_at(p, place) for p in zeros))

    def _solved(
        self, columns: Sequence[Product], multiples: Sequence[tuple[Fact, Monomial, Poly]]
    ) -> Combination | None:
        columns = _usable(columns, {m for *_, poly in multiples for m in poly.terms})
        if not any(one.strict for one in columns):
            return None
        if len(columns) > _EXACT_UP_TO:
            estimate = _estimate([one.poly for one in columns], multiples)
            if not estimate.add([_vector(one) for one in columns]):
                return None
            columns = [columns[at] for at in sorted(estimate.chosen)]
        weights = exact_weights([_vector(one) for one in columns], [p.terms for *_, p in multiples], {_STRICT: 1})
        if weights is None:
            return None
        return Combination([(w, columns[at]) for at, w in sorted(weights[0].items())], gathered(multiples, weights[1]))

    def _generated(
        self,
        columns: list[Product],
        multiples: Sequence[tuple[Fact, Monomial, Poly]],
        bases: Sequence[tuple[Product, list[Poly]]],
    ) -> Combination | None:
        bases = [(one, basis) for one, basis in bases if len(basis) > 1]
        if not bases or sum(len(basis) ** 2 for _, basis in bases) > 12_000:
            return None
        pairs = [[self.system.reduced(one.poly * (a * b)) for a in basis for b in basis] for one, basis in bases]
        estimate = _estimate([*(one.poly for one in columns), *(poly for group in pairs for poly in group)], multiples)
        entries = [_entries(group, estimate.places) for group in pairs]
        added: list[Product] = columns
        columns = []
        for turn in range(_MOST_ROUNDS):
            columns += added
            if estimate.add([_vector(one) for one in added]):
                return self._solved([columns[at] for at in sorted(estimate.chosen)], multiples)
            added = []
            for (one, basis), matrix in zip(bases, entries, strict=True):
                moments = (matrix @ estimate.residual).reshape(len(basis), -1)
                for direction in _rounded_directions(moments, 2 + turn):
                    root = total(poly * int(weight) for poly, weight in zip(basis, direction, strict=True))
                    added.append(self._times(one, root.primitive()[1]))
            if not added:
                break
        return None


def _estimate(polys: Iterable[Poly], multiples: Sequence[tuple[Fact, Monomial, Poly]]) -> Estimate:
    unsigned = [poly.terms for *_, poly in multiples]
    keys = dict.fromkeys(
        [_STRICT, *(m for poly in polys for m in poly.terms), *(m for terms in unsigned for m in terms)]
    )
    return Estimate(list(keys), unsigned, _STRICT)


def _entries(polys: Sequence[Poly], places: Mapping[Any, int]) -> Any:
    matrix = np.zeros((len(polys), len(places)))
    for row, poly in enumerate(polys):
        for monomial, coefficient in poly.terms.items():
            matrix[row, places[monomial]] = coefficient
    return matrix


def _rounded_directions(moments: Any, largest: int) -> Iterator[Any]:
    """Vectors of small integers on which the quadratic form is positive."""
    values, vectors = np.linalg.eigh(moments)
    for value, vector in zip(values[-2:], vectors.T[-2:], strict=True):
        for size in range(1, largest**2) if value > 1e-13 else ():
            rounded = np.round(vector * size / abs(vector).max())
            if rounded @ moments @ rounded > 0.3 * value * (rounded @ rounded):
                yield rounded
                break


def _usable(columns: Sequence[Product], unsigned: set[Monomial]) -> list[Product]:
    """Without repeats, and without those that hold a monomial which nothing else can cancel."""
    kept = list({(one.poly, one.strict): one for one in reversed(columns)}.values())
    order = {id(one): at for at, one in enumerate(columns)}
    while True:
        seen = {(m, c > 0) for one in kept for m, c in one.poly.terms.items()}
        lone = {m for m, positive in seen if (m, not positive) not in seen} - unsigned
        if not lone:
            return sorted(kept, key=lambda one: order[id(one)])
        kept = [one for one in kept if lone.isdisjoint(one.poly.terms)]


def _binomials(monomials: Sequence[Monomial], places: Sequence[Place]) -> Iterator[Poly]:
    """The monomials and binomials that vanish at all the places."""
    values = {m: [value_at(Poly.of(1, *m), place) for place in places] for m in monomials}
    yield from (Poly.of(1, *m) for m in monomials if m and not any(values[m]))
    for a, b in combinations(monomials, 2):
        pairs = list(zip(values[a], values[b], strict=True))
        for ratio in [Fraction(x) / y for x, y in pairs if x and y][:1] or [Fraction(1), Fraction(-1)]:
            if all(x == ratio * y for x, y in pairs):
                yield (Poly.of(1, *a) - Poly.of(ratio, *b)).primitive()[1]


def _vanishing(monomials: Sequence[Monomial], places: Sequence[Place]) -> list[Poly]:
    """A basis of the combinations of the monomials that vanish at all the places."""
    basis = [Poly.of(1, *m) for m in monomials]
    for place in places:
        values = [value_at(poly, place) for poly in basis]
        if (at := next((at for at, value in enumerate(values) if value), None)) is not None:
            pivot = basis[at] * (1 / Fraction(values[at]))
            basis = [rest for poly, value in zip(basis, values, strict=True) if (rest := poly - pivot * value)]
    return [poly.primitive()[1] for poly in basis]
