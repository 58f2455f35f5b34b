"""Polynomials with rational coefficients. A monomial is the sorted tuple of its variables' numbers, with repeats."""

import math
from collections.abc import Iterable
from fractions import Fraction

from porism.exact.claims.surds import MAX_BITS, Rational, TooLarge, bits

Monomial = tuple[int, ...]
MOST_DEGREE = 400
_MOST_PRODUCTS = 300_000


class Poly:
    """Immutable, with no zero coefficient, so equal polynomials have equal terms."""

    __slots__ = ("terms",)

    def __init__(self, terms: Iterable[tuple[Monomial, Rational]] = ()) -> None:
        totals: dict[Monomial, Rational] = {}
        for monomial, coefficient in terms:
            totals[monomial] = totals.get(monomial, 0) + coefficient
        self.terms = {m: c.numerator if c.denominator == 1 else c for m, c in totals.items() if c}

    @staticmethod
    def of(coefficient: Rational, *variables: int) -> "Poly":
        return Poly([(tuple(sorted(variables)), coefficient)])

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Poly) and self.terms == other.terms

    def __hash__(self) -> int:
        return hash(frozenset(self.terms.items()))

    def __bool__(self) -> bool:
        return bool(self.terms)

    def __add__(self, other: "Poly") -> "Poly":
        return Poly([*self.terms.items(), *other.terms.items()])

    def __sub__(self, other: "Poly") -> "Poly":
        return self + other * -1

    def __mul__(self, other: "Poly | Rational") -> "Poly":
        if not isinstance(other, Poly):
            return Poly((m, c * other) for m, c in self.terms.items())
        size = max(map(bits, self.terms.values()), default=0) + max(map(bits, other.terms.values()), default=0)
        products = len(self.terms) * len(other.terms) * (1 + size // 500)
        if products > _MOST_PRODUCTS or size > MAX_BITS or self.degree + other.degree > MOST_DEGREE:
            raise TooLarge
        return Poly((tuple(sorted(m + n)), c * d) for m, c in self.terms.items() for n, d in other.terms.items())

    def __pow__(self, exponent: int) -> "Poly":
        if not 0 <= exponent <= MOST_DEGREE:
            raise TooLarge
        return product([self] * exponent)

    @property
    def degree(self) -> int:
        return max(map(len, self.terms), default=0)

    @property
    def variables(self) -> set[int]:
        return {variable for monomial in self.terms for variable in monomial}

    @property
    def constant(self) -> Rational | None:
        """The value, if there is no variable."""
        return None if self.degree else self.terms.get((), 0)

    def in_powers_of(self, variable: int) -> dict[int, "Poly"]:
        """The coefficient of each power of the variable that occurs."""
        groups: dict[int, list[tuple[Monomial, Rational]]] = {}
        for m, c in self.terms.items():
            groups.setdefault(m.count(variable), []).append((tuple(v for v in m if v != variable), c))
        return {power: Poly(terms) for power, terms in groups.items()}

    def ordered(self) -> list[tuple[Monomial, Rational]]:
        """The terms, highest degree first."""
        return sorted(self.terms.items(), key=lambda term: (-len(term[0]), term[0]))

    def primitive(self) -> tuple[Fraction, "Poly"]:
        """(c, p) with c·p this polynomial, not zero, where p has coprime integer coefficients and leads positively."""
        values = self.terms.values()
        content = Fraction(math.gcd(*(c.numerator for c in values)), math.lcm(*(c.denominator for c in values)))
        content *= 1 if self.ordered()[0][1] > 0 else -1
        return content, self * (1 / content)


ONE = Poly.of(1)


def total(summands: Iterable[Poly]) -> Poly:
    return Poly(term for summand in summands for term in summand.terms.items())


def product(factors: Iterable[Poly]) -> Poly:
    result = ONE
    for factor in factors:
        result = factor if result is ONE else result * factor
    return result
