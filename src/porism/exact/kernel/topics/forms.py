"""Sums of products of atoms with rational exponents: the arithmetic of the normal form.

An atom is a real number that is not taken apart further. Four identities are applied to every product:

- a `base` atom, which stands for the form inside it, is multiplied out when its exponent reaches 1;
- a `size` atom, the absolute value of the form inside it, likewise when its exponent reaches 2;
- a `sign` atom, (-1)^n, has square 1;
- a product of sines and cosines becomes a sum.

So an empty form is certainly zero. A form that is not empty may still be zero.
"""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property

from porism.exact.claims import integers, surds
from porism.exact.claims.surds import Inexact, Rational, TooLarge, Undefined
from porism.exact.claims.terms import EULER, IMAGINARY, PI, Term, joined, make, num

_MOST_PRODUCTS = 200_000
HALF = Fraction(1, 2)
WAVES = ("sin", "cos")


@dataclass(frozen=True, order=True)
class Atom:
    key: str
    kind: str = field(compare=False)
    term: Term = field(compare=False)
    inner: "Form" = field(compare=False)


Monomial = tuple[tuple[Atom, Rational], ...]


class Form:
    def __init__(self, terms: Iterable[tuple[Monomial, Rational]] = ()) -> None:
        totals: dict[Monomial, Rational] = {}
        for monomial, coefficient in terms:
            totals[monomial] = totals.get(monomial, 0) + coefficient
        self.terms = {monomial: total for monomial, total in totals.items() if total}

    def __bool__(self) -> bool:
        return bool(self.terms)

    def __add__(self, other: "Form") -> "Form":
        return Form([*self.terms.items(), *other.terms.items()])

    def __neg__(self) -> "Form":
        return self.scaled(-1)

    def __sub__(self, other: "Form") -> "Form":
        return self + -other

    def scaled(self, factor: Rational) -> "Form":
        return Form((monomial, coefficient * factor) for monomial, coefficient in self.terms.items())

    def __mul__(self, other: "Form") -> "Form":
        if len(self.terms) * len(other.terms) > _MOST_PRODUCTS:
            raise TooLarge
        products: list[tuple[Monomial, Rational]] = []
        for first, a in self.terms.items():
            for second, b in other.terms.items():
                merged = product(first + second).terms.items() if first and second else [(first or second, 1)]
                products += [(monomial, a * b * c) for monomial, c in merged]
        return Form(products)

    def __truediv__(self, other: "Form") -> "Form":
        return self * other**-1

    def __pow__(self, exponent: int) -> "Form":
        if exponent < 0:
            content, powers, rest = self.factored
            if not content:
                raise Undefined
            inverse = product((atom, -power) for atom, power in [*powers, (base(rest), 1)]).scaled(1 / content)
            return inverse**-exponent
        if exponent * max(map(surds.bits, self.terms.values()), default=0) > surds.MAX_BITS:
            raise TooLarge
        if exponent < 2:
            return self if exponent else ONE
        half = self ** (exponent // 2)
        return half * half * self if exponent % 2 else half * half

    @cached_property
    def ordered(self) -> list[tuple[Monomial, Rational]]:
        """The terms, highest degree first."""

        def place(pair: tuple[Monomial, Rational]) -> tuple[Rational, list[tuple[str, Rational]]]:
            return -sum(max(power, -power) for _, power in pair[0]), [(atom.key, -power) for atom, power in pair[0]]

        return sorted(self.terms.items(), key=place)

    @cached_property
    def key(self) -> str:
        return "+".join(f"{c}" + "".join(f"*{atom.key}^{power}" for atom, power in m) for m, c in self.ordered)

    @property
    def rational(self) -> Fraction | None:
        return Fraction(self.terms.get((), 0)) if set(self.terms) <= {()} else None

    @property
    def atoms(self) -> set[Atom]:
        return {atom for monomial in self.terms for atom, _ in monomial}

    @cached_property
    def factored(self) -> tuple[Fraction, list[tuple[Atom, Rational]], "Form"]:
        """A rational number, powers of atoms, and a form without denominators or common factors: their product."""
        rest, powers = self, list[tuple[Atom, Rational]]()
        while True:
            least = {atom: min(dict(monomial).get(atom, 0) for monomial in rest.terms) for atom in rest.atoms}
            # The longest key is that of an atom which lies inside no other.
            atom = max((atom for atom in least if least[atom]), key=lambda a: (len(a.key), a.key), default=None)
            if atom is None:
                break
            powers.append((atom, least[atom]))
            rest = total(product([*m, (atom, -least[atom])]).scaled(c) for m, c in rest.terms.items())
        if not rest:
            return Fraction(0), [], ONE
        values = rest.terms.values()
        content = Fraction(math.gcd(*(c.numerator for c in values)), math.lcm(*(c.denominator for c in values)))
        content *= 1 if rest.ordered[0][1] > 0 else -1
        return content, powers, rest.scaled(1 / content)

    @property
    def is_zero(self) -> bool:
        """True only if it is zero wherever it is defined."""
        return not self.terms or not self.factored[0]

    @cached_property
    def term(self) -> Term:
        pieces = [_monomial_term(monomial, coefficient) for monomial, coefficient in self.ordered]
        if len(pieces) == 2 and pieces[0].op == "neg" and pieces[1].op != "neg":
            pieces.reverse()
        return joined("add", pieces) if pieces else num(0)


def number(value: Rational) -> Form:
    return Form([((), value)])


ZERO, ONE = Form(), number(1)


def total(forms: Iterable[Form]) -> Form:
    return Form(pair for form in forms for pair in form.terms.items())


def opaque(term: Term) -> Atom:
    """The atom of a letter, of π, or of anything else about which only its spelling is used."""
    return Atom(f"{term.name}:{term.sort}" if term.op == "var" else f"!{term!r}", term.op, term, ZERO)


def applied(kind: str, inner: Form, term: Term) -> Atom:
    """The atom for the function `kind` of a form. `term` has the same value."""
    return Atom(f"~{kind}({inner.key})", kind, term, inner)


def base(inner: Form) -> Atom:
    return applied("base", inner, inner.term)


def product(powers: Iterable[tuple[Atom, Rational]]) -> Form:
    merged: dict[Atom, Rational] = {}
    for atom, power in powers:
        merged[atom] = merged.get(atom, 0) + power
    kept, factors, waves = dict[Atom, Rational](), list[Form](), list[Atom]()
    for atom, power in merged.items():
        if atom.kind == "base" and atom.inner.rational == 1:
            continue
        if atom.kind in WAVES and power > 0 and power.denominator == 1:
            waves += [atom] * int(power)
            continue
        if atom.kind in WAVES and power:
            factors.append(product([(base(of(atom)), power)]))
            continue
        step = {"base": 1, "size": 2, "sign": 2}.get(atom.kind)
        if step and (power >= step or (power < 0 and (atom.kind == "sign" or atom.inner.rational is not None))):
            whole, power = int(power // step * step), power % step
            factors += [atom.inner**whole] * (atom.kind != "sign")
        if power:
            kept[atom] = power.numerator if power.denominator == 1 else power
    while len(waves) > 1:
        factors.append(_wave_product(waves.pop(), waves.pop()))
    return math.prod(factors, start=Form([(tuple(sorted({**kept, **dict.fromkeys(waves, 1)}.items())), 1)]))


def of(atom: Atom) -> Form:
    return Form([(((atom, 1),), 1)])


def radical(value: Rational, exponent: Rational) -> Form:
    """A power of a positive rational number."""
    top, bottom = integers.factors(value.numerator), integers.factors(value.denominator)
    return product((base(number(prime)), (top[prime] - bottom[prime]) * exponent) for prime in top + bottom)


def real_and_imaginary(form: Form) -> tuple[Form, Form]:
    """Raises `Inexact` if `i` occurs anywhere but as a factor."""
    if any(_MINUS_ONE.key in atom.key for atom in form.atoms - {_MINUS_ONE}):
        raise Inexact
    real = Form((monomial, c) for monomial, c in form.terms.items() if _MINUS_ONE not in dict(monomial))
    return real, (real - form) * I_FORM


def is_whole(monomial: Monomial) -> bool:
    """Whether it is a product of integer letters."""
    return all(atom.kind == "var" and atom.term.sort == "integer" and p > 0 and p % 1 == 0 for atom, p in monomial)


def wave(kind: str, angle: Form) -> Form:
    """The sine or cosine, with multiples of π/12 and of π times an integer worked out."""
    for monomial, coefficient in angle.terms.items():
        whole = tuple(pair for pair in monomial if pair != (_PI, 1))
        if whole and whole != monomial and is_whole(whole) and coefficient % 1 == 0:
            count = Form([(whole, 1)])
            sign = product([(applied("sign", count, num(-1) ** count.term), coefficient)])
            return sign * wave(kind, angle - Form([(monomial, coefficient)]))
    turns = Fraction(angle.terms.get(((_PI, 1),), 0))
    rest = angle - PI_FORM.scaled(turns)
    if (12 * turns).denominator == 1:
        twelfths = int(12 * turns)
    else:
        twelfths = 6 * round(2 * turns)
        rest = angle - PI_FORM.scaled(Fraction(twelfths, 12))
    twelfths += 6 * (kind == "cos")
    if not rest:
        return _sine(twelfths)
    if flipped := rest.ordered[0][1] < 0:
        rest = -rest
    sine, cosine = (of(applied(name, rest, make(name, rest.term))) for name in WAVES)
    return _sine(twelfths) * cosine + _sine(twelfths + 6) * (-sine if flipped else sine)


def _sine(twelfths: int) -> Form:
    """The sine of that many twelfths of π."""
    if twelfths % 24 >= 12:
        return -_sine(twelfths - 12)
    quarters = [{}, {6: 1, 2: -1}, {1: 2}, {2: 2}, {3: 2}, {6: 1, 2: 1}, {1: 4}][min(twelfths % 12, -twelfths % 12)]
    return total(radical(radicand, HALF).scaled(Fraction(count, 4)) for radicand, count in quarters.items())


def _wave_product(first: Atom, second: Atom) -> Form:
    if first.kind == "cos":
        first, second = second, first
    kind = "cos" if first.kind == second.kind else "sin"
    apart, together = wave(kind, first.inner - second.inner), wave(kind, first.inner + second.inner)
    return (apart - together if second.kind == "sin" else apart + together).scaled(HALF)


def _monomial_term(monomial: Monomial, coefficient: Rational) -> Term:
    top, bottom = [num(abs(coefficient.numerator))], [num(coefficient.denominator)]
    surd = math.prod(int(a.inner.rational or 1) for a, power in monomial if a.kind == "base" and power == HALF)
    top += [make("root", abs(surd), 2)] * (abs(surd) > 1) + [IMAGINARY] * (surd < 0)
    exponents: dict[Term, Form] = {}
    for atom, power in sorted(monomial, key=lambda pair: (pair[0].kind not in ("pi", "sign", "var"), pair[0])):
        if atom.kind == "exp":
            root, exponent = _exponential(atom.inner.ordered[0][0])
            exponents[root] = exponents.get(root, ZERO) + exponent.scaled(power)
        elif not (atom.kind == "base" and atom.inner.rational and power == HALF):
            (top if power > 0 else bottom).append(_raised(atom.term, max(power, -power)))
    return _quotient(top, bottom, exponents, negative=coefficient < 0)


def _quotient(top: list[Term], bottom: list[Term], exponents: Mapping[Term, Form], *, negative: bool) -> Term:
    for root, exponent in exponents.items():
        below = root != EULER and exponent.ordered[0][1] < 0
        exponent = -exponent if below else exponent
        (bottom if below else top).append(root if exponent.rational == 1 else root**exponent.term)
    above, under = (joined("mul", [f for f in side if f != num(1)] or [num(1)]) for side in (top, bottom))
    size = above if under == num(1) else above / under
    return -size if negative else size


def _exponential(monomial: Monomial) -> tuple[Term, Form]:
    """e^(n ln 2) as the base 2 and the exponent n."""
    logarithms = [pair for pair in monomial if pair[0].kind == "log"]
    if len(logarithms) == 1 and logarithms[0][1] == 1:
        return logarithms[0][0].term.args[0], Form([(tuple(pair for pair in monomial if pair not in logarithms), 1)])
    return EULER, Form([(monomial, 1)])


def _raised(term: Term, power: Rational) -> Term:
    term = term if power.denominator == 1 else make("root", term, power.denominator)
    return term if power.numerator == 1 else term**power.numerator


_PI, _MINUS_ONE = opaque(PI), base(number(-1))
PI_FORM, I_FORM = of(_PI), product([(_MINUS_ONE, HALF)])
