"""The formula reader and the evaluator."""

from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st

from porism.exact.claims import surds
from porism.exact.claims.evaluate import holds, value
from porism.exact.claims.language import Unreadable
from porism.exact.claims.latex import latex
from porism.exact.claims.symbols import GREEK
from porism.exact.reading.formula import read_formula


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("n(n+1)/2", 10),
        ("-n^2", -16),
        (r"\frac12 n", 2),
        (r"\gcd(12,180)", 12),
        ("1,000 + 1", 1001),
        ("2|n-7| + |n|", 10),
        ("n² − √(n)", 14),
        ("0.1 + 0.2", Fraction(3, 10)),
        (r"25\%", Fraction(1, 4)),
        (r"\lfloor -3/2 \rfloor", -2),
        (r"(-7) \bmod 3", 2),
        (r"\sqrt[3]{-8}", -2),
        (r"\log_{25} 5^4", 2),
        (r"\sqrt{3+2\sqrt2} - \sqrt2", 1),
        (r"\sum_{k=1}^{0} k", 0),
        (r"1+3+5+\dots+(2n-1)", 16),
        ("1+2+4+...+64", 127),
        (r"1-2+3-\cdots+9", 5),
        (r"(1-\frac14)(1-\frac19)\cdots(1-\frac1{n^2})", Fraction(5, 8)),
        (r"9^{9^{9^9}} \bmod 100", 89),
    ],
)
def test_value_at_four(text, expected):
    assert value(read_formula(text), {"n": 4}) == expected


@pytest.mark.parametrize(
    "text",
    [
        *("1/2x", "6/2(1+2)", "2^3^2", "2^2n", "x^1/2", "n!!", "n!=6", "√2x", "2 x 3", "100 + 10%", "sin 30", "[x/2]"),
        *(r"2\frac{1}{2}", r"\log x", r"\sin^{-1} x", r"\frac{d}{dx} x^2", r"\sum_{k=1}^n 2k - 1", "AB + BC"),
        *("2+4+...+64", "a != b != c", "a = b mod 3", "(" * 1000 + "1" + ")" * 1000),
    ],
    ids=lambda text: text[:20],
)
def test_what_could_be_misread_is_refused(text):
    with pytest.raises(Unreadable):
        read_formula(text, tex=False)


@pytest.mark.parametrize(
    ("text", "error"),
    [
        ("1/0", surds.Undefined),
        (r"\sqrt{-1}", surds.Undefined),
        ("0^0", surds.Disputed),
        ("(-8)^{1/3}", surds.Disputed),
        (r"7 \bmod (-3)", surds.Disputed),
        (r"\sum_{k=3}^{1} k", surds.Disputed),
        (r"\pi", surds.Inexact),
        ("9^{9^{9^9}}", surds.TooLarge),
        ("(10^9)!", surds.TooLarge),
    ],
)
def test_no_value_is_guessed(text, error):
    with pytest.raises(error):
        value(read_formula(text))


def test_a_chain_needs_every_link():
    assert holds(read_formula("1 < 2 = 4/2"))
    assert not holds(read_formula("1 < 2 = 3"))


_EXPRESSIONS = st.recursive(
    st.sampled_from(["x", "y", "2", "7", r"\sqrt{2}", r"\sqrt{6}"]),
    lambda inner: st.builds(
        str.format,
        st.sampled_from(["({})+({})", "({})-({})", "({})*({})", "({})/(({})^2+1)", "-({})^2*({})", "|({})|*({})"]),
        inner,
        inner,
    ),
    max_leaves=6,
).filter(lambda text: text.count("|") <= 2)


@given(_EXPRESSIONS)
def test_values_agree_with_python_and_survive_printing(text):
    point = {"x": -3, "y": 5}
    exact = value(term := read_formula(text), point)
    python = text.replace(r"\sqrt{", "(lambda v: v**0.5)(").replace("}", ")").replace("^", "**")
    expected = eval(python.replace("|(", "abs(", 1).replace(")|", ")"), dict(point))
    assert surds.floor(surds.multiply(exact, 10**9)) / 10**9 == pytest.approx(expected, abs=1e-8)
    assert value(read_formula(latex(term)), point) == exact


@pytest.mark.parametrize("name", GREEK)
def test_every_greek_letter_reads_and_is_written_back(name):
    term = read_formula(rf"2\{name} + \{name}_1")
    assert value(term, {GREEK[name]: 3, f"{GREEK[name]}_1": 1}) == 7
    assert read_formula(latex(term)) == term


@pytest.mark.parametrize(
    "space",
    [
        *[
            r"\,",
            r"\;",
            r"\:",
            r"\!",
            r"\>",
            r"~",
            r"\thinspace",
            r"\enspace",
            r"\hspace{2mm}",
            r"\mkern3mu",
            r"\phantom{-}",
        ],
        "\\ ",
        "\u2009",
    ],
)
def test_spacing_is_passed_over(space):
    assert read_formula(f"2{space} x{space} + 1") == read_formula("2x + 1")
