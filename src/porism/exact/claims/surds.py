"""Exact arithmetic with rational numbers, their square roots and `i`."""

from collections.abc import Iterable
from dataclasses import dataclass
from fractions import Fraction
from math import gcd, isqrt

MAX_BITS = 100_000
_MAX_TERMS = 32
_TRIAL_LIMIT = 100_000


class NoValue(Exception):
    """An expression was given no value. The subclass says why."""


class Undefined(NoValue):
    """There is no such value, as for 1/0."""


class Disputed(NoValue):
    """Conventions differ, as for 0^0."""


class Inexact(NoValue):
    """The value exists, but is not a number of this module, as for π."""


class TooLarge(NoValue):
    """Computing it would pass the limit on size or on work."""


Rational = int | Fraction


@dataclass(frozen=True)
class Surd:
    """An irrational sum of `coefficient * sqrt(radicand)`, with distinct square-free radicands, -1 among them.

    Such roots are linearly independent over the rationals, so equal numbers have equal terms.
    """

    terms: tuple[tuple[int, Rational], ...]


Number = Rational | Surd
I = Surd(((-1, 1),))  # noqa: E741


def terms_of(x: Number) -> tuple[tuple[int, Rational], ...]:
    return x.terms if isinstance(x, Surd) else ((1, x),)


def _checked(x: Rational) -> Rational:
    if bits(x) > MAX_BITS:
        raise TooLarge
    return x.numerator if x.denominator == 1 else x


def bits(x: Number) -> int:
    if isinstance(x, Surd):
        return sum(bits(coefficient) + radicand.bit_length() for radicand, coefficient in x.terms)
    return max(x.numerator.bit_length(), x.denominator.bit_length())


def _collected(terms: Iterable[tuple[int, Rational]]) -> Number:
    totals: dict[int, Rational] = {}
    for radicand, coefficient in terms:
        totals[radicand] = totals.get(radicand, 0) + coefficient
    kept = {radicand: _checked(total) for radicand, total in totals.items() if total}
    if len(kept) > _MAX_TERMS:
        raise Inexact
    return kept.get(1, 0) if set(kept) <= {1} else Surd(tuple(sorted(kept.items())))


def add(x: Number, y: Number) -> Number:
    if isinstance(x, Surd) or isinstance(y, Surd):
        return _collected(terms_of(x) + terms_of(y))
    return _checked(x + y)


def subtract(x: Number, y: Number) -> Number:
    return add(x, multiply(-1, y))


def multiply(x: Number, y: Number) -> Number:
    if not (isinstance(x, Surd) or isinstance(y, Surd)):
        return _checked(x * y)
    products = []
    for r, a in terms_of(x):
        for s, b in terms_of(y):
            common = gcd(r, s)
            products.append((r * s // common**2, a * b * (-common if r < 0 and s < 0 else common)))
    return _collected(products)


def inverse(x: Number) -> Number:
    if not isinstance(x, Surd):
        if x == 0:
            raise Undefined
        return _checked(1 / Fraction(x))
    if not is_real(x):
        partner = conjugate(x)
    else:
        # A factor that divides each radicand or is coprime to it: flipping its root's sign clears it.
        factor = x.terms[-1][0]
        for radicand, _ in x.terms:
            factor = common if (common := gcd(factor, radicand)) > 1 else factor
        partner = _collected((r, -c if r % factor == 0 else c) for r, c in x.terms)
    return multiply(partner, inverse(multiply(x, partner)))


def power(x: Number, exponent: int) -> Number:
    if exponent < 0:
        return power(inverse(x), -exponent)
    if not isinstance(x, Surd):
        if (bits(x) - 1) * exponent > MAX_BITS:
            raise TooLarge
        return _checked(x**exponent)
    if exponent.bit_length() > 1000:
        raise TooLarge
    result: Number = 1
    for digit in f"{exponent:b}":
        result = multiply(multiply(result, result), x if digit == "1" else 1)
    return result


def is_real(x: Number) -> bool:
    return not isinstance(x, Surd) or x.terms[0][0] > 0


def conjugate(x: Number) -> Number:
    return _collected((r, -c if r < 0 else c) for r, c in terms_of(x))


def real_part(x: Number) -> Number:
    return _collected((r, c) for r, c in terms_of(x) if r > 0)


def imaginary_part(x: Number) -> Number:
    return _collected((-r, c) for r, c in terms_of(x) if r < 0)


def floor(x: Number) -> int:
    if not isinstance(x, Surd):
        return x.numerator // x.denominator
    if not is_real(x):
        raise Undefined
    precision = 64
    while precision <= MAX_BITS:
        middle = sum(c * Fraction(isqrt(r << 2 * precision), 1 << precision) for r, c in x.terms)
        error = sum(abs(Fraction(c)) for _, c in x.terms) * Fraction(1, 1 << precision)
        if (low := (middle - error) // 1) == (middle + error) // 1:
            return int(low)
        precision *= 4
    raise TooLarge


def sign(x: Number) -> int:
    if isinstance(x, Surd):
        return 1 if floor(x) >= 0 else -1
    return (x > 0) - (x < 0)


def integer_root(n: int, degree: int) -> int:
    """The floor of the root of a non-negative integer."""
    if n < 2 or degree >= n.bit_length():
        return min(n, 1)
    if degree == 2:
        return isqrt(n)
    if degree > 1000:
        raise TooLarge
    spare = n.bit_length() // (2 * degree)
    guess = (integer_root(n >> spare * degree, degree) + 1) << spare if spare else 4
    while (better := ((degree - 1) * guess + n // guess ** (degree - 1)) // degree) < guess:
        guess = better
    return guess


def root(x: Number, degree: int) -> Number:
    """The real root. An odd root of a negative number is negative."""
    if not is_real(x):
        raise Disputed
    if sign(x) < 0:
        if degree % 2 == 0:
            raise Undefined
        return multiply(-1, root(multiply(-1, x), degree))
    if degree == 1:
        return x
    if isinstance(x, Surd):
        if degree != 2:
            raise Inexact
        return _denested(x)
    top, bottom = integer_root(x.numerator, degree), integer_root(x.denominator, degree)
    if top**degree == x.numerator and bottom**degree == x.denominator:
        return _checked(Fraction(top, bottom))
    if degree % 2:
        raise Inexact
    outside, inside = _square_free(x.numerator * x.denominator)
    return root(_collected([(inside, Fraction(outside, x.denominator))]), degree // 2)


def _denested(x: Surd) -> Number:
    """sqrt(a + b sqrt(r)), where a² - b²r is a square."""
    if len(x.terms) != 2 or x.terms[0][0] != 1:
        raise Inexact
    (_, a), (r, b) = x.terms
    if a * a < b * b * r or isinstance(gap := root(a * a - b * b * r, 2), Surd):
        raise Inexact
    return add(root(Fraction(a + gap) / 2, 2), multiply(sign(b), root(Fraction(a - gap) / 2, 2)))


def _square_free(n: int) -> tuple[int, int]:
    """(a, b) with n = a²b and b square-free."""
    if n.bit_length() > 200:
        raise Inexact
    outside, inside, trial = 1, 1, 2
    while trial**3 <= n:
        if trial > _TRIAL_LIMIT:
            raise Inexact
        while n % trial**2 == 0:
            n, outside = n // trial**2, outside * trial
        if n % trial == 0:
            n, inside = n // trial, inside * trial
        trial += 1 if trial == 2 else 2
    # At most two prime factors are left.
    return (outside * isqrt(n), inside) if isqrt(n) ** 2 == n else (outside, inside * n)
