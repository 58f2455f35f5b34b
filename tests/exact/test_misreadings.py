"""Texts that invite a wrong reading, and the wording of problem sheets."""

import pytest

from porism.exact.claims.language import Unreadable
from porism.exact.engine import decide
from porism.exact.reading.formula import read_formula
from porism.exact.reading.grammar.statement import read_statement

UNREAD = [
    "For all positive integers n, 1+1/2+...+1/2^n >= 1+n/2.",
    "Claim 0.5 > 1",
    "# Problem 1\nLet x>0. Prove that x^3>0.\n# Problem 2\nProve that x^5>0.",
    "Prove that x^2 >= x % where x >= 1/2",
    "Prove that a+b >= 2, a > 1 and b > 1.",
    "Prove the following: x > 1. Then x > 0.",
    "All integers are not divisible by 2.",
    "2e-1 = 0.2",
    "For all real x, {x} < 1.",
    "For all real x, [x+1] is an integer.",
    "For all integers n, 2[(n+1)/2] is even.",
    "[sqrt(2)] = 1",
    "For n = 1, 2, ..., 10, n < 11.",
    "Prove that $n! > 0$ for $n!=3$.",
    "1. Prove that 1+1=2.\n2. Prove that 2+2=5.",
]


@pytest.mark.parametrize("text", UNREAD)
def test_what_has_two_readings_is_refused(text):
    with pytest.raises(Unreadable):
        read_statement(text)


SAME = [
    ("- sqrt(2) > 0", "-sqrt(2) > 0"),
    ("Prove that $$a^2\n- ab > 0$$", "Prove that $a^2 - ab > 0$"),
    ("# A closed form for a sum\n\nProve the following.\n\n$1+2=3$.", "1+2=3"),
    ("Problem 2 (10 points). Check that 1+2=3.", "1+2=3"),
    ("1. 证明下列等式：1+2=3。", "1+2=3"),
    ("Is it true that 1+2=3?", "1+2=3"),
    ("Prove the following. Let x be real. Then x^2 >= 0.", "For all real x, x^2 >= 0."),
    ("Show that 2^n > n for n = 1, 2, 3, ...", "For all integers n >= 1, 2^n > n."),
    ("$2! + 2!=4$", "2! + 2! = 4"),
]


@pytest.mark.parametrize(("text", "plainly"), SAME)
def test_layout_and_wording_keep_the_meaning(text, plainly):
    assert read_statement(text) == read_statement(plainly)


@pytest.mark.parametrize(
    ("text", "verdict"),
    [
        ("If e>1, then e>2.", "refuted"),
        ("# For odd integers\nProve that n^2-1 is divisible by 8.", "unknown"),
        ("# Odd integers\nProve that n^2-n is even.", "proved"),
        ("Show that it is false that x^2 > 2x.", "unknown"),
        ("If 2x is divisible by 3, then x is an integer.", "unknown"),
        ("Let f(x)=x^2 (x>0). Find all real t such that f(t)=4. Show that it is 2.", "proved"),
        ("Let a_1 = 500 and a_{n+1} = (a_n^2-a_n)/a_n. Prove that a_n = 501-n.", "unknown"),
        ("Let a_1 = 1 and a_{n+1} = a_n/(1+a_n). Prove that a_n = 1/n.", "proved"),
        ("Let f(x) = 2x and g(x) = x+1. Prove that g(f(1)) = 3.", "proved"),
        ("Prove by induction that 5 divides 6^n+1 for all n ≥ 1.", "refuted"),
    ],
)
def test_verdicts(text, verdict):
    assert decide(text, seconds=60).verdict == verdict


@pytest.mark.parametrize(
    ("text", "method", "step"),
    [
        ("Prove by induction that 9 divides 4^n+15n-1 for all n ≥ 1.", "induction", "= 4(4^{n} + 15n - 1)"),
        ("For all integers n ≥ 5, 2^n > n^2.", "induction", "8(n - 5) + (n - 5)^{2} + 14"),
        ("For all integers n, gcd(2n+1, 3n+1) = 1.", "Bézout's identity", "3(2n + 1) - 2(3n + 1) = 1"),
        ("x^2 >= 0", "sum of squares", "the square of a real number"),
    ],
)
def test_the_proof_is_one_a_person_would_write(text, method, step):
    decision = decide(text, seconds=60)
    assert decision.method == method and step in decision.proof


def test_the_length_is_checked_before_the_layout():
    assert "limit" in decide("# a\n" * 250_000).reason


def test_huge_terms_before_dots_are_refused():
    with pytest.raises(Unreadable):
        read_formula(r"99999^{999}+99998^{999}+\dots+1")
