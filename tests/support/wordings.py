"""Claims whose truth is known by construction, each worded in many ways in English and Chinese.

Nothing here uses the engine: truth comes from plain arithmetic, and formulas are printed by string templates.
A formula is written once, between `‹` and `›`, with X, Y, Z and N for its letters and `frac(a|b)` for a fraction.
"""

import math
import random
import re
from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from typing import NamedTuple


@dataclass(frozen=True)
class Claim:
    """`conclusion`, for all `letters` of `kind` under `given`. In a text, `{a¦b}` is a choice of wording."""

    true: bool
    conclusion: tuple[str, str]
    """In English and in Chinese."""
    kind: str = ""
    letters: str = ""
    given: tuple[str, str] | None = None
    setting: tuple[str, str] = ("", "")
    """Whole sentences that come first."""


class Wording(NamedTuple):
    family: str
    text: str
    true: bool


def both(text):
    return text, text


def polynomial(coefficients, letter="X"):
    """Highest power first."""
    text = ""
    for power, c in zip(range(len(coefficients) - 1, -1, -1), coefficients, strict=True):
        monomial = ["", letter, f"{letter}^{{{power}}}"][min(power, 2)]
        text += f" {'-+'[c > 0]} {abs(c) if abs(c) != 1 or not power else ''}{monomial}" if c else ""
    return re.sub(r"^ \+ |(?<=^ -) ", "", text).strip() or "0"


def slip(rng):
    return rng.choice([0, 0, 1, -1])


def identity(rng):
    a, b, error = rng.randint(1, 3), rng.randint(-4, 4), slip(rng)
    right = polynomial([a, a + b, b + error])
    return Claim(not error, both(f"‹({polynomial([a, b])})(X + 1) = {right}›"), "real", "X")


def shared_bounds(rng):
    low, high, error = rng.randint(-2, 1), rng.randint(2, 4), slip(rng)
    given = f"{{‹{low} <= X,Y <= {high}›¦‹{low} <= X <= {high}›@‹{low} <= Y <= {high}›¦‹X,Y IN [{low},{high}]›}}"
    claim = rng.choice([f"X + Y <= {2 * high + error}", f"X + Y >= {2 * low - error}"])
    return Claim(error >= 0, both(f"‹{claim}›"), "real", "X,Y", (given.replace("@", " and "), given.replace("@", "且")))


def divisibility(rng):
    m, shift, odd = rng.choice([2, 3, 4, 6, 8]), rng.randint(-1, 1), rng.random() < 0.3
    written = rng.choice([[1, 0, -1, shift], [1, 1, shift], [1, 0, shift]])
    values = [sum(c * n**k for k, c in enumerate(written[::-1])) % m for n in range(odd, 2 * m, 1 + odd)]
    p = polynomial(written, "N")
    given = ("{‹N› is odd¦‹N› is not even}", "‹N›{是¦为}奇数") if odd else None
    if rng.random() < 0.3:
        english = f"{{‹{p}› is {{not¦never}} divisible by {m}¦{m} does not divide ‹{p}›¦‹{m} NMID {p}›}}"
        return Claim(all(values), (english, f"‹{p}›{{不能被{m}整除¦不是{m}的倍数}}"), "integer", "N", given)
    english = f"{{‹{p}› is {{divisible by¦a multiple of}} {m}¦{m} divides ‹{p}›¦‹{m} MID {p}›¦‹{p} EQUIV 0 MOD({m})›}}"
    return Claim(
        not any(values), (english, f"{{‹{p}›{{能被{m}整除¦是{m}的倍数}}¦{m}整除‹{p}›}}"), "integer", "N", given
    )


def sums(rng):
    a, b, error = rng.randint(1, 3), rng.randint(0, 2), slip(rng)
    head, last = " + ".join(str(a * k + b) for k in (1, 2, 3)), polynomial([a, b], "N")
    left = f"{{SUM_{{I=1}}^{{N}} ({polynomial([a, b], 'I')})¦{head} + DOTS + ({last})¦{a + b} + DOTS + ({last})}}"
    return Claim(not error, both(f"‹{left} = frac(N({polynomial([a, a + 2 * b + error], 'N')})|2)›"), "positive", "N")


def fractions(rng):
    a, b, c, d = (rng.randint(1, 6) for _ in range(4))
    value = rng.choice([right := Fraction(a * d, b * c), Fraction(a, b * c * d), Fraction(a * c, b * d)])
    left = f"{{{a}/{b} DIV {c}/{d}¦({a}/{b}) DIV ({c}/{d})¦frac({a}|{b}) DIV frac({c}|{d})¦{a}/{b} / {c}/{d}}}"
    equation = f"{{‹{left} = {value}›¦‹{a}/{b}› @ ‹{value}›}}"
    texts = (equation.replace("@", f"divided by ‹{c}/{d}› is"), equation.replace("@", f"除以‹{c}/{d}›等于"))
    return Claim(value == right, texts)


def numbered_equations(rng):
    x, y, error = rng.randint(2, 6), rng.randint(1, 4), slip(rng)
    one, two = rng.choice([("", ""), (" (1)", " (2)"), (" (2)", " (3)"), ("(1)", "(2)")])
    given = f"‹X + Y = {x + y}{one}›@‹X - Y = {x - y}{two}›"
    texts = (given.replace("@", " and "), given.replace("@", "{且¦，}"))
    return Claim(not error, both(f"‹X = {x + error}›"), "real", "X,Y", texts)


def definitions(rng):
    a, b, at, error = rng.randint(2, 4), rng.randint(-3, 3), rng.randint(2, 5), slip(rng)
    equation, value = f"‹F(X) = {polynomial([a, b])}›", both(f"‹F({at}) = {a * at + b + error}›")
    if rng.random() < 0.5:
        english = f"{{Let¦Define¦Suppose}} {equation} for all real ‹X›. "
        return Claim(not error, value, setting=(english, f"对任意实数‹X›，{{令¦定义}}{equation}。"))
    # One value of a function says nothing of another.
    english = f"{{Let ‹X› be a real number {{with¦such that}} {equation}¦Suppose {equation} for some real ‹X›}}. "
    return Claim(False, value, setting=(english, f"{{已知实数‹X›满足¦存在实数‹X›使得}}{equation}。"))


def recurrences(rng):
    ratio, first, error = rng.randint(2, 3), rng.randint(1, 3), slip(rng)
    rule, start = f"‹a_{{N+1}} = {ratio}a_{{N}}›", f"‹a_1 = {first}›"
    claim = both(f"‹a_{{4}} = {first * ratio**3 + error}›")
    if rng.random() < 0.6:
        english = f"{{Let¦Suppose}} {start} and {rule} for {{all ‹N >= 1›¦every positive integer ‹N›}}. "
        return Claim(not error, claim, setting=(english, f"已知数列‹\\{{a_N\\}}›满足{start}，{rule}。"))
    english = f"Let ‹N› be a positive integer {{with¦such that}} {rule} and {start}. "
    return Claim(False, claim, setting=(english, f"已知正整数‹N›满足{rule}且{start}。"))


def solvability(rng):
    b, c, denied = rng.randint(-4, 4), rng.randint(-2, 4), rng.random() < 0.5
    equation = f"‹{polynomial([1, b, c])} = 0›"
    if rng.random() < 0.2:  # A constant that is left open can be too large.
        equation = f"‹{polynomial([1, b, 0], 'x')} + {{c¦k¦m¦q}} = 0›"
        return Claim(False, (f"the equation {equation} has a real {{root¦solution}}", f"方程{equation}有实{{根¦数解}}"))
    article, verb = ("no", "不存在") if denied else ("a", "存在")
    english = f"{{{equation} has {article} real solution¦there is {article} real number ‹X› such that {equation}}}"
    chinese = f"{{方程{equation}{'没' * denied}有实数解¦{verb}实数‹X›，使得{equation}}}"
    return Claim((b * b >= 4 * c) != denied, (english, chinese))


def implications(rng):
    a, b = rng.randint(-2, 2), rng.randint(-2, 2)
    p, q = f"‹X > {a}›", f"‹X > {b}›"
    english = f"{{if {p} then {q}¦{p} implies {q}¦{q} whenever {p}¦{p} only if {q}¦{q} if {p}}}"
    chinese = f"{{若{p}，则{q}¦当{p}时，{q}¦如果{p}，那么{q}}}"
    match rng.randrange(3):
        case 0:
            return Claim(a >= b, (english, chinese), "real", "X")
        case 1:
            return Claim(a == b, (f"{p} {{iff¦if and only if}} {q}", f"{p}{{当且仅当¦等价于}}{q}"), "real", "X")
    english = f"it is {{not true¦false}} that {{¦for all real ‹X›, }}{english}"
    return Claim(a < b, (english, f"并非对任意实数‹X›，{chinese}"))


def quantifiers(rng):
    a, swapped = rng.randint(1, 4), rng.random() < 0.5
    body = f"‹Y {rng.choice('<=>')} X + {a}›"
    if swapped:
        return Claim(
            False,
            (f"there is a real ‹Y› such that for all real ‹X›, {body}", f"存在实数‹Y›，使得对任意实数‹X›，{body}"),
        )
    english = f"{{there {{is¦exists}} a real number ‹Y› {{with¦such that}} {body}¦{body} for some real ‹Y›}}"
    return Claim(True, (english, f"存在实数‹Y›，使得{body}"), "real", "X")


def extremes(rng):
    a, c, error = rng.randint(1, 3), rng.randint(-2, 3), slip(rng)
    value, least = polynomial([1, -2 * a, a * a + c]), c + error
    if rng.random() < 0.3:  # The least value is Y², for the one Y that is given.
        english = "the minimum {{value ¦}}of ‹X^2 + Y^2› {{for real ‹X› ¦over all real ‹X› ¦}}is ‹0›"
        setting = ("{Let ‹Y› be a real constant¦Fix a real number ‹Y›}. ", "{给定实数‹Y›¦设‹Y›为常数}。")
        return Claim(False, (english, "‹X^2 + Y^2›的最小值是‹0›"), setting=setting)
    english = f"the {{minimum¦least¦smallest}} value of ‹{value}› {{for¦over all}} real ‹X› is ‹{least}›"
    return Claim(not error, (english, f"‹{value}›（‹X IN REALS›）的最小值{{是¦为}}‹{least}›"))


def roots(rng):
    p, q, error = rng.randint(1, 3), rng.randint(1, 3), slip(rng)
    equation, total = f"‹{polynomial([1, -p - q, p * q])} = 0›", f"‹{p + q + error}›"
    return Claim(not error, (f"the sum of the roots of {equation} is {total}", f"方程{equation}的两根之和为{total}"))


def remainders(rng):
    base, power, m = rng.randint(2, 9), rng.randint(10, 40), rng.choice([5, 7, 10])
    number, said = f"‹{base}^{{{power}}}›", (pow(base, power, m) + slip(rng)) % m
    english = f"{{the remainder when {number} is divided by {m} is¦{number} mod {m} is}} {said}"
    texts = (english, f"{number}{{除以{m}的余数是¦被{m}除余}}{said}")
    digit = (f"the {{last¦units}} digit of {number} is {said}", f"{number}的个位数字是{said}")
    return Claim(said == pow(base, power, m), digit if m == 10 else texts)


def other_meanings(rng):
    """Notation that is not what it looks like to a parser of arithmetic. These are all true."""
    n, p, a = rng.randint(4, 9), rng.choice([5, 7, 11]), rng.randint(2, 4)
    primes = sum(all(k % d for d in range(2, k)) for k in range(2, n * n + 1))
    formula = rng.choice(
        [
            f"PI({{{n}^2¦{n * n}¦{n} TIMES {n}}}) = {primes}",
            f"(frac({a}|{p})) = {1 if pow(a, p // 2, p) == 1 else -1}",
            f"{{A¦P}}_{n}^{a} = {math.perm(n, a)}",
            f"C_{n}^{a} = {math.comb(n, a)}",
            f"{n}{'ABCDEF'[a]}_{{16}} = {16 * n + 10 + a}",
            f"{n:b}_2 = {n}",
            f"({a}A + B)^T = {a}A^T + B^T",
            f"(x^{a})^{{({a})}} = {math.factorial(a)}",
            f"SUM_{{{{j¦k}}=1}}^{{{4 * a}}} i^{{4}} = {4 * a}",
            f"{n} frac(1|{a}) = frac({n * a + 1}|{a})",
            f"({n * a}, {n}) = {n}",
        ]
    )
    return Claim(True, both(f"‹{formula}›"))


def pieces(rng):
    edge, at, error = rng.randint(-2, 2), rng.randint(-4, 4), slip(rng)
    high, low, above, below = "F(X) = X^{2}", f"F(X) = {polynomial([2, edge])}", f"X >= {edge}", f"X < {edge}"
    english = f"{{Let¦Define}} ‹{high}› {{if¦for¦when}} ‹{above}›{{ and¦,}} ‹{low}› {{if ‹{below}›¦otherwise}}. "
    chinese = f"{{设¦已知}}‹{high}›（‹{above}›），‹{low}›（‹{below}›）。"
    value = at * at if at >= edge else 2 * at + edge
    return Claim(not error, both(f"‹F({at}) = {value + error}›"), setting=(english, chinese))


def general_hypotheses(rng):
    """The hypothesis is about every X, however that is said, so Y is at least `a`."""
    a, error = rng.randint(1, 5), slip(rng)
    said = f"‹X^{{2}} + Y >= {a}›"
    english = f"{{Suppose¦Assume}} {{{said} for {{all¦every¦any}} real ‹X›¦{said}, where ‹X› is any real number}}. "
    chinese = f"{{已知¦假设}}{{对任意实数‹X›，{{都有¦}}{said}¦{said}，其中‹X›为任意实数¦{said}恒成立}}。"
    return Claim(error <= 0, both(f"‹Y >= {a + error}›"), setting=(english, chinese))


def discriminants(rng):
    b, c = rng.randint(-4, 4), rng.randint(-1, 4)
    equation = f"‹{polynomial([1, b, c])} = 0›"
    if rng.random() < 0.5:
        texts = (f"{equation} has two {{distinct¦different}} real roots", f"方程{equation}有两个不相等的实数根")
        return Claim(b * b > 4 * c, texts)
    return Claim(b * b == 4 * c, (f"{equation} has a {{double¦repeated}} root", f"方程{equation}有两个相等的实数根"))


def parities(rng):
    """Of a function, not of its values."""
    degree, even = rng.randint(1, 3), rng.random() < 0.5
    equation = f"‹F(x) = {polynomial([2, *[0] * degree], 'x')}›"
    texts = (f"‹F(x)› is {'even' if even else 'odd'}", f"‹F(x)›是{'偶' if even else '奇'}函数")
    return Claim(even == (degree % 2 == 0), texts, setting=(f"Let {equation}. ", f"设{equation}。"))


FAMILIES = [
    *(identity, shared_bounds, divisibility, sums, fractions, numbered_equations, definitions, recurrences),
    *(solvability, implications, quantifiers, extremes, roots, remainders, other_meanings),
    *(pieces, general_hypotheses, discriminants, parities),
]
_KINDS = {
    "real": ("real number", "实数", "REALS"),
    "integer": ("integer", "整数", "INTEGERS"),
    "positive": ("positive integer", "正整数", "INTEGERS^+"),
}
_SHOW = (
    "{Prove that ¦Show that ¦Verify that ¦Prove: ¦True or false: }",
    "{求证：¦证明：¦试证：¦请证明}",
)
_LABELS = ("{Problem 2. ¦**Exercise 4.** ¦# Homework\n\n}", "{第 3 题：¦1. ¦【例题】}")
# In LaTeX, in Unicode and in ASCII.
_SIGNS = {
    "<=": (r"\le ¦\leq ¦\leqslant ", "≤", "<="),
    ">=": (r"\ge ¦\geq ", "≥", ">="),
    "NMID": (r"\nmid ", "∤", "∤"),
    "MID": (r"\mid ", "∣", "|"),
    "EQUIV": (r"\equiv ", "≡", "="),
    "DIV": (r"\div ", "÷", "÷"),
    "TIMES": (r"\cdot ¦\times ", "·¦×", "*"),
    "DOTS": (r"\cdots ¦\dots ¦\ldots ", "…¦⋯", "..."),
    "SUM": (r"\sum¦\sum\limits¦\displaystyle\sum", "∑", "sum"),
    "PI": (r"\pi", "π", "pi"),
    "REALS": (r"\mathbb{R}", "ℝ", "R"),
    "INTEGERS": (r"\mathbb{Z}", "ℤ", "Z"),
    " IN ": (r" \in ", " ∈ ", " in "),
}
_LETTERS = ["xy", "xy", "xy", "ab", "st", "uv", "de", "αβ", "λμ"]
_COMMANDS = {"α": r"\alpha ", "β": r"\beta ", "λ": r"\lambda ", "μ": r"\mu "}


def _framed(claim: Claim, chinese: bool, rng: random.Random) -> str:
    said, show, setting = claim.conclusion[chinese], _SHOW[chinese], claim.setting[chinese]
    if not claim.kind:
        return f"{setting}{show}{said}{'.。'[chinese]}"
    noun, name, sign = _KINDS[claim.kind]
    letters, member = f"‹{claim.letters}›", f"‹{claim.letters} IN {sign}›"
    given = claim.given and claim.given[chinese]
    if chinese:
        every, under = f"对{{任意¦于任意¦所有¦一切}}{{{name}{letters}¦{member}}}", f"若{given}，则" if given else ""
        assumed = f"{{设{letters}{{为¦是}}{name}¦已知{member}}}" + (f"，且{given}" if given else "")
        frames = [f"{show}{every}，{under}{said}。", f"{assumed}{{，¦。}}{show}{said}。", f"{assumed}，则{said}。"]
        return rng.choice(frames)
    one = "," not in claim.letters
    every = (
        f"{{all {noun}s {letters}¦{f'{{every¦any¦each}} {noun}' if one else f'any {noun}s'} {letters}¦all {member}}}"
    )
    being = f"{'an' if noun[0] == 'i' else 'a'} {noun}" if one else f"{noun}s"
    limited, under = (f" {{such that¦for which}} {given}", f"if {given}, then ") if given else ("", "")
    frames = [
        f"{show}for {every}{limited}, {{¦we have }}{said}.",
        f"For {every}, {under}{said}.",
        f"Let {letters} be {being}{limited}. {{{show}¦Then }}{said}.",
        f"{{Suppose¦Assume}} {{that ¦}}{letters} {'is' if one else 'are'} {being}{limited}. {show}{said}.",
        f"If {member}{f' and {given}' if given else ''}, then {said}.",
        f"{show}{said} for {every}{limited}.",
    ]
    return rng.choice(frames)


def _chosen(text: str, rng: random.Random) -> str:
    """`text` with one alternative of each choice. Braces with no `¦` are LaTeX's own."""

    def choose(group: re.Match[str]) -> str:
        return rng.choice(group[1].split("¦")) if "¦" in group[1] else f"⟦{group[1]}⟧"

    while "{" in text:
        text = re.sub(r"\{([^{}]*)\}", choose, text)
    return text.replace("⟦", "{").replace("⟧", "}")


def _printed(formula: str, style: int, letters: dict[str, str], rng: random.Random) -> str:
    for sign, spellings in _SIGNS.items():
        formula = formula.replace(sign, rng.choice(spellings[style].split("¦")).replace("Z", "⟪Z⟫"))
    formula = re.sub(r"MOD\((\d+)\)", r"\\pmod{\1}" if style == 0 else r"(mod \1)", formula)
    formula = re.sub(r"(?<![A-E\d])F(?=\()|[XYNI]", lambda m: letters[m[0]], formula)
    formula = formula.replace("⟪Z⟫", "Z")

    def fraction(found: re.Match[str]) -> str:
        if style == 0:
            return rf"\{rng.choice(['frac', 'dfrac'])}{{{found[1]}}}{{{found[2]}}}"
        return f"{found[1]}/{found[2]}"

    formula = re.sub(r"frac\((.*?)\|(\d+)\)", fraction, formula)
    if style == 0:
        formula = re.sub("[αβλμ]", lambda m: _COMMANDS[m[0]], formula)
        formula = formula.replace(" = ", rng.choice([" = ", "=", r"\;=\;", r"\,=\,", "~=~"]))
        return rng.choice(["${}$", "${}$", r"\({}\)"]).format(formula.strip())
    formula = re.sub(r"\^\{([23])\}", (lambda m: "²³"[int(m[1]) - 2]) if style == 1 else r"^\1", formula)
    return re.sub(r" ([-+=]) ", r"\1", formula) if rng.random() < 0.5 else formula


def _worded(claim: Claim, letters: dict[str, str], rng: random.Random) -> str:
    chinese, style = rng.random() < 0.4, rng.choice([0, 0, 1, 2])
    text = rng.choice(["", "", "", _LABELS[chinese]]) + _framed(claim, chinese, rng)
    text = _chosen(text, rng)
    return re.sub("‹(.*?)›", lambda formula: _printed(formula[1], style, letters, rng), text)


def wordings(seed: int, each: int) -> Iterator[Wording]:
    """An endless stream: `each` wordings of one claim, then those of a claim of the next family."""
    rng = random.Random(seed)
    while True:
        for family in FAMILIES:
            claim, letters = family(rng), dict(zip("XY", rng.choice(_LETTERS), strict=True))
            letters |= {"N": rng.choice("nnnmk"), "I": rng.choice("ij"), "F": rng.choice("fgh")}
            yield from (Wording(family.__name__, _worded(claim, letters, rng), claim.true) for _ in range(each))
