"""Says a formula in words, so that "tensor product" finds `M \\otimes N`."""

from functools import lru_cache

from porism.memory.recall.notation import CHOOSE, NOT

_SAID = {
    "⊗": "tensor", "⊕": "direct sum", "∑": "sum", "∏": "product", "∫": "integral", "∂": "partial derivative",
    "∇": "gradient", "√": "square root", "∩": "intersection", "∪": "union", "⊔": "disjoint union", "⊂": "subset",
    "∅": "empty", "∞": "infinity", "≅": "isomorphic", "∘": "composition", "⊥": "orthogonal", "∀": "for all",
    "∃": "exists", "≡": "congruent", "⇒": "implies", "⇔": "iff", "↪": "injective", "↠": "surjective",
    CHOOSE: "binomial", "dim": "dimension", "deg": "degree", "det": "determinant", "ker": "kernel", "lim": "limit",
    "coker": "cokernel", "colim": "colimit", "im": "image", "spec": "spectrum", "supp": "support", "tr": "trace",
    "sup": "supremum", "inf": "infimum", "max": "maximum", "min": "minimum", "id": "identity", "diam": "diameter",
    "aut": "automorphism", "gal": "Galois group", "codim": "codimension", "char": "characteristic", "dom": "domain",
    "trdeg": "transcendence degree", "ann": "annihilator", "ass": "associated", "var": "variance", "ord": "order",
    "cov": "covariance", "exp": "exponential", "log": "logarithm", "ln": "logarithm", "sin": "sine", "cos": "cosine",
}  # fmt: skip
_RELATIONS = {
    "=": "=",
    "<": "<",
    ">": ">",
    "≤": "≤",
    "≥": "≥",
    "∧": "and",
    "∨": "or",
    "∖": "minus",
    "-": "-",
    "/": "/",
    "→": "to",
    "↦": "to",
    "∈": "in",
    "+": "+",
}
_UNSAID = {"xymatrix", "ar", "rr", "ll", "dd", "uu", "rd", "ru", "ld", "lu"}
_LONGEST = 60


def _read_aloud(symbols: tuple[str, ...]) -> tuple[str, ...]:
    """A lone bar in a short formula is "divides", unless it restricts a map or builds a set."""
    if symbols.count("|") == 1 and len(symbols) < 10 and not {"_", "∈", "="} & set(symbols):
        return tuple("divides" if symbol == "|" else symbol for symbol in symbols)
    return symbols


@lru_cache(maxsize=20_000)
def named(symbols: tuple[str, ...]) -> str:
    """The words for the symbols that have one."""
    said = (_SAID.get(symbol, symbol) for symbol in dict.fromkeys(_read_aloud(symbols)) if symbol not in _UNSAID)
    return " ".join(word for word in said if len(word) > 1)


@lru_cache(maxsize=20_000)
def spoken(symbols: tuple[str, ...]) -> str:
    """A formula for the sentence model, which reads words far better than LaTeX. A long one is cut to its names."""
    if len(symbols) > _LONGEST:
        return named(symbols)
    parts: list[str] = []
    for symbol in _read_aloud(symbols):
        if symbol == NOT:
            parts.insert(-1, " not ")
        elif symbol in "()^,":
            parts.append(symbol)
        elif len(symbol) > 1 or symbol in _SAID or symbol in _RELATIONS:
            parts.append(f" {_SAID.get(symbol) or _RELATIONS.get(symbol, symbol)} ")
        else:
            parts.append(symbol if symbol.isalnum() else " ")
    return " ".join("".join(parts).split())
