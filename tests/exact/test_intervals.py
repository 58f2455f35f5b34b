"""The kernel's intervals, against mpmath at a higher precision."""

import random
from fractions import Fraction

import mpmath
import pytest

from porism.exact.claims.surds import NoValue
from porism.exact.claims.terms import EULER, PI, make, num, var
from porism.exact.kernel.intervals import between, enclosure

X = var("x", "real")
FUNCTIONS = {
    "exp": (EULER**X, mpmath.exp),
    "ln": (make("log", make("abs", X), EULER), lambda x: mpmath.log(abs(x))),
    "sin": (make("sin", X), mpmath.sin),
    "cos": (make("cos", X * PI), lambda x: mpmath.cos(x * mpmath.pi)),
    "arctan": (make("arctan", X), mpmath.atan),
    "arccos": (make("arccos", X / 60), lambda x: mpmath.acos(x / 60)),
    "cube root": (make("root", X, 3), lambda x: mpmath.sign(x) * mpmath.cbrt(abs(x))),
    "powers": (X**3 - num(2) ** X / X**2, lambda x: x**3 - 2**x / x**2),
}


def real(value):
    return mpmath.mpf(value.numerator) / value.denominator


@pytest.mark.parametrize("name", FUNCTIONS)
def test_bounds_hold_the_value_and_are_tight_at_a_point(name):
    term, function = FUNCTIONS[name]
    chance = random.Random(name)
    with mpmath.workprec(400):
        for _ in range(40):
            x = Fraction(chance.choice((-1, 1)) * chance.randint(1, 5000), chance.choice((101, 997, 10**6 + 3)))
            value = function(real(x))
            low, high = map(real, enclosure(term, {"x": between(x, x)}).ends)
            assert low <= value <= high
            assert high - low < 1e-30 * (1 + abs(value))
            low, high = map(real, enclosure(term, {"x": between(x - abs(x) / 9, x + abs(x) / 7)}).ends)
            assert low <= value <= high


@pytest.mark.parametrize("term", [num(1) / X, make("root", X, 2), make("log", X, EULER), X**0, make("tan", X * 2)])
def test_what_may_be_undefined_has_no_bounds(term):
    with pytest.raises(NoValue):
        enclosure(term, {"x": between(-1, 1)})
