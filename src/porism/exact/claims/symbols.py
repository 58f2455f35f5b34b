"""The spellings of mathematical symbols in LaTeX, Unicode and plain text, and the one name each goes by."""


def _table(spellings: dict[str, str]) -> dict[str, str]:
    return {spelling: name for name, group in spellings.items() for spelling in group.split()}


SYMBOLS = _table(
    {
        "<=": r"<= \le \leq \leqslant \leqq ≤ ⩽ ≦",
        ">=": r">= \ge \geq \geqslant \geqq ≥ ⩾ ≧",
        "<": r"< \lt",
        ">": r"> \gt",
        "=": "= == :=",
        "!=": r"!= \ne \neq ≠",
        "≡": r"\equiv ≡",
        "≢": "≢",
        "∣": r"\mid ∣",
        "∤": r"\nmid ∤",
        "|": r"| \vert \lvert \rvert",
        "+": "+",
        "-": "- − –",
        "±": r"\pm ±",
        "*": r"* \cdot \times \ast · ⋅ × ∗ ∙ •",
        "/": "/ ∕ ⁄",
        "÷": r"\div ÷",
        "^": "^ **",
        "_": "_",
        "!": "!",
        "%": r"% \%",
        "°": r"° \circ \degree",
        "...": r"... \dots \ldots \cdots \dotsb \dotsc \dotsm ⋯",
        "(": "(",
        ")": ")",
        "[": r"[ \lbrack",
        "]": r"] \rbrack",
        "{": "{",
        "}": "}",
        r"\{": r"\{ \lbrace",
        r"\}": r"\} \rbrace",
        "⌊": r"\lfloor ⌊",
        "⌋": r"\rfloor ⌋",
        "⌈": r"\lceil ⌈",
        "⌉": r"\rceil ⌉",
        "√": "√",
        "∛": "∛",
        "root": r"\sqrt",
        "frac": r"\frac \dfrac \tfrac \cfrac",
        "binom": r"\binom \dbinom \tbinom",
        "choose": r"\choose",
        "sum": r"\sum ∑ Σ",
        "prod": r"\prod ∏",
        "pi": r"\pi π",
        "bar": r"\overline \bar",
        "mod": r"\mod",
        "bmod": r"\bmod",
        "pmod": r"\pmod",
        "∞": r"\infty ∞",
        "boxed": r"\boxed",
        ",": ", 、",
        ".": ". 。",
        ";": ";",
        ":": r": \colon",
        "?": "?",
    }
)
FUNCTIONS = _table(
    {
        **{name: name for name in ("sqrt", "cbrt", "abs", "floor", "gcd", "lcm", "min", "max")},
        **{name: name for name in ("sin", "cos", "tan", "cot", "sec", "csc", "ln", "lg", "log", "exp")},
        "ceil": "ceil ceiling",
        "choices": "binom binomial",
        "factorial": "factorial",
        "digit_sum": "digitsum",
        "numerator": "numerator",
        "denominator": "denominator",
        "re": "Re",
        "im": "Im",
    }
)
# Logical signs are read by the sentence grammar, as the words they stand for.
WORDS = _table(
    {
        "for all": r"\forall ∀",
        "there exists": r"\exists ∃",
        "implies": r"\implies \Rightarrow \Longrightarrow ⇒ ⟹ => ==>",
        "iff": r"\iff \Leftrightarrow \Longleftrightarrow ⇔ ⟺ <=> <==>",
        "and": r"\land \wedge ∧",
        "or": r"\lor \vee ∨",
        "in": r"\in ∈",
    }
)
_GREEK_NAMES = (
    "alpha beta gamma delta varepsilon zeta eta theta iota kappa lambda mu nu xi omicron rho sigma tau upsilon varphi"
    " chi psi omega Gamma Delta Theta Lambda Xi Pi Sigma Upsilon Phi Psi Omega"
)
# Variant forms come first, so that a letter is written by its last name here.
GREEK = {"epsilon": "ε", "vartheta": "θ", "varkappa": "κ", "varrho": "ρ", "varsigma": "σ", "phi": "φ", "ell": "ℓ"}
GREEK |= {"varpi": "ϖ", "digamma": "ϝ"}
GREEK |= {f"var{name}": letter for name, letter in zip(_GREEK_NAMES.split()[-11:], "ΓΔΘΛΞΠΣΥΦΨΩ", strict=True)}
GREEK |= dict(zip(_GREEK_NAMES.split(), "αβγδεζηθικλμνξορστυφχψωΓΔΘΛΞΠΣΥΦΨΩ", strict=True))
OPERATIONS = _table({"⋆": r"\star ⋆ ★ \bigstar", "⋄": r"\diamond \Diamond ⋄ ◇", "⊕": r"\oplus ⊕", "⊗": r"\otimes ⊗"})
OPERATIONS |= _table({"♣": r"\clubsuit ♣", "♠": r"\spadesuit ♠", "♡": r"\heartsuit ♡", "⊙": r"\odot ⊙", "@": "@ ※"})
OPERATIONS |= _table({"#": r"\#", "∇": r"\nabla ∇", "△": r"\bigtriangleup", "♢": r"\diamondsuit ♢", "⊖": r"\ominus ⊖"})
"""Signs that mean only what the text defines them to mean."""
NUMBER_SETS = dict(zip("NZQRC", "ℕℤℚℝℂ", strict=True))
RELATIONS = {"=": "eq", "!=": "ne", "<": "lt", "<=": "le", ">": "gt", ">=": "ge"}
ALL_RELATIONS = frozenset(RELATIONS) | {"≡", "≢", "∣", "∤"}
OPERATORS = ALL_RELATIONS | {"+", "-", "*", "/", "÷", "^", "mod", "bmod"}
OPENING = frozenset({"(", "[", "{", r"\{", "⌊", "⌈"})
CLOSING = frozenset({")", "]", "}", r"\}", "⌋", "⌉"})
PUNCTUATION = frozenset(",.;:?")
