import pytest
from hypothesis import given
from hypothesis import strategies as st

from porism.memory.recall.formulas import Pattern, bare, code, undelimited
from porism.memory.recall.notation import symbols
from tests.support.notes import paths, write_notes


def read(tex):
    return bare(code(symbols(tex, None, True)))


@pytest.mark.parametrize(
    "spellings",
    [
        (r"\sum_{i=1}^n x_i^2", r"\displaystyle\sum\limits^{n}_{i = 1} {x}^{2}_{i}", "∑ᵢ₌₁ⁿ xᵢ²", "Σ_(i=1)^n x_i^2"),
        (r"\frac{a+b}{2}", r"{a+b \over 2}", "(a+b)/2", r"\dfrac{a+b}2"),
        (r"x \notin \mathbb{R}", r"x\not\in\R", "x ∉ ℝ"),
        (r"a \neq b", r"a \not= b", "a ≠ b", "a != b"),
        (r"f\colon X \to Y", r"f : X \longrightarrow Y", "f: X → Y", "f: X -> Y"),
        (r"\left\| v \right\| \le 1", r"\lVert v\rVert\leqslant 1.", "‖v‖ ≤ 1", "||v|| <= 1"),
        (r"\operatorname{Spec}(A)", r"\text{Spec}\, A", r"{\rm Spec}(A)", r"\Spec(A)", "Spec(A)"),
        (r"\operatorname{Im} f", "Im(f)", r"\Im f"),
        (r"A \setminus \{p\}", r"A\backslash\lbrace p\rbrace", "A∖{p}"),
        (r"x_1', \ldots, x_n'", r"x^{\prime}_1,\dots,x'_n", "x₁′, …, xₙ′", "x_1',...,x_n'"),
        (r"\overline{z} \cdot \varphi", r"\bar z \phi", "z̄·φ"),
        (r"\binom{n}{k}", r"{n \choose k}"),
        (r"\sqrt{x+1}", "√(x+1)", "sqrt(x+1)"),
        (r"\begin{aligned} a &\coloneqq b \tag{1} \end{aligned}", "a := b"),
        (r"\left.f\right|_U", r"f\big|_U", r"\big.f\vert_{U}"),
    ],
)
def test_spellings_of_one_formula_read_alike(spellings):
    assert {read(tex) for tex in spellings} == {read(spellings[0])} and len(read(spellings[0])) > 1


@pytest.mark.parametrize(("one", "other"), [("x^2", "x_2"), ("a<b", "a>b"), (r"a\in B", r"a\notin B"), ("f^*", "f_*")])
def test_different_formulas_stay_different(one, other):
    assert read(one) != read(other)


def test_as_written_beats_renamed_beats_the_same_shape():
    pattern = Pattern(code(symbols("f(x+y)=f(x)+f(y)")))
    others = ["f(x+y)=f(x)+f(y)", r"T(\alpha+v)=T(\alpha)+T(v)", "f(x+y)=g(z)+h(w)", r"\int_0^1 t"]
    scores = [pattern.locate(code(symbols(tex)))[0] for tex in others]
    assert scores[0] == pytest.approx(1) and scores[0] > scores[1] > 0.7 > scores[2] > scores[3] == 0


@given(st.text(alphabet="\\{}()^_'$ abfrcnot²ᵢ&1", max_size=40))
def test_any_text_reads_as_symbols(text):
    assert len(code(symbols(text))) == len(symbols(text))


def test_deep_nesting_is_no_error():
    assert symbols("{" * 5000 + "x") == symbols("x^(" * 5000)[:1] == ("x",)


def test_formulas_are_told_from_the_prose_round_them():
    text = "Then a² + b² = c² holds, so 因此 x ≤ y 成立 in one-to-one maps."
    assert [text[start:end] for start, end in undelimited(text)] == ["a² + b² = c²", "x ≤ y"]


@pytest.mark.parametrize(
    ("query", "path"),
    [
        (r"$\sum\limits_{j=1}^m j = {m(m+1) \over 2}$", "Sums.md"),
        ("∑ₖ₌₁ⁿ k = n(n+1)/2", "Sums.md"),
        (r"where did I use \tfrac{t(t+1)}2 again?", "Sums.md"),
        ("$x^2+y^2=z^2$", "Geometry.md"),
        ("|u_i - u_j| < δ", "Analysis/Cauchy sequence.md"),
        ("在哪里用过 ρ(y_{k+1},y_k) ≤ c^k ρ(y_1,y_0)", "Analysis/Banach.md"),
    ],
)
def test_a_formula_is_found_however_it_is_written(index, query, path):
    found = index.recall(query)
    assert paths(found)[0] == path and not found.weak


def test_the_line_and_heading_are_the_formulas(index):
    match = index.recall(r"$d(x_{n+1}, x_n) \le q^n d(x_1, x_0)$").matches[0]
    assert (match.heading, match.line) == ("Proof", 17) and "q^n" in match.snippet


def test_a_formula_that_is_not_there_is_weak(index):
    assert index.recall(r"$\oint_\gamma f(z)\,dz = 2\pi i$").weak


@pytest.mark.parametrize("place", ["preamble.sty", "Other/My macros.md"])
def test_the_vaults_macros_count_from_the_moment_they_change(root, index, place):
    write_notes(root, {"Inner.md": r"Always $\ip{u}{v} \leq \nm{u}$."})
    query = "⟨a,b⟩ ≤ ‖a‖"
    assert index.recall(query).weak
    macros = r"\newcommand{\ip}[2]{\langle #1,#2\rangle}\newcommand{\nm}[1]{\|#1\|}"
    write_notes(root, {place: macros if place.endswith(".sty") else f"${macros}$"})
    for asked in (query, r"$\ip{x}{y}\le\nm{x}$"):
        found = index.recall(asked)
        assert paths(found)[0] == "Inner.md" and not found.weak
    (root / place).unlink()
    assert index.recall(query).weak
