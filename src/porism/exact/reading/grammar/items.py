"""Groups tokens into the items that sentences are made of: words, and unbroken stretches of mathematics."""

from collections.abc import Collection
from dataclasses import dataclass

from porism.exact.claims.language import unread
from porism.exact.claims.symbols import ALL_RELATIONS, CLOSING, OPENING, OPERATORS, PUNCTUATION
from porism.exact.reading.grammar.layout import without_layout
from porism.exact.reading.tokens import Token, check_length, check_runs, scan, written

_CASE_WORDS = ("if", "for", "when", "otherwise")


@dataclass(frozen=True)
class Item:
    word: str = ""
    tokens: tuple[Token, ...] = ()

    def __str__(self) -> str:
        return self.word or written(list(self.tokens))


def known_tokens(text: str, vocabulary: Collection[str], beside: str = "") -> list[Token]:
    """The tokens of a statement, provided that the grammar knows every word."""
    check_length(text.strip())  # first, since taking off the layout is not linear
    tokens = scan(without_layout(text), vocabulary=vocabulary)
    check_runs(tokens + scan(beside))
    for at, token in enumerate(tokens):
        if token.kind == "word" and token.text not in vocabulary:
            raise unread(written(tokens[at : at + 4]))
    return tokens


def items_of(tokens: list[Token]) -> list[Item]:
    items: list[Item] = []
    stretch: list[Token] = []
    depth, asides = 0, _asides(tokens)

    def close() -> None:
        if stretch:
            items.append(Item(tokens=tuple(stretch)))
            stretch.clear()

    for at, token in enumerate(tokens):
        if token.text == "modulo" and any(earlier.text in ("≡", "≢") for earlier in stretch):
            token = Token("symbol", "mod")
        if token.kind == "break":
            if depth == 0 and stretch and not _continues(stretch[-1], tokens[at:]):
                close()
        elif token.kind == "word" and depth > 0 and token.text in _CASE_WORDS:
            stretch.append(token)
        elif token.kind == "word" or at in asides or (depth == 0 and token.text in PUNCTUATION):
            close()
            items.append(Item(token.text))
            depth = 0
        else:
            stretch.append(token)
            depth += (token.text in OPENING or token.text == "cases") - (token.text in (*CLOSING, "endcases"))
    close()
    return _shared_modulus(items)


def _continues(last: Token, rest: list[Token]) -> bool:
    """Whether a formula goes on past a `$` or the end of a line."""
    following = [*(token.text for token in rest if token.kind != "break"), "", ""]
    return last.text in OPERATORS or following[0] in (*ALL_RELATIONS, "mod", "pmod", "modulo") or following[1] == "mod"


def _asides(tokens: list[Token]) -> set[int]:
    """The places of the brackets that hold a remark, such as "(n ≥ 1)", and not part of an expression."""
    found: set[int] = set()
    opened: list[int] = []
    for at, token in enumerate(tokens):
        if token.text in OPENING:
            opened.append(at)
        elif token.text in CLOSING and opened:
            start = opened.pop()
            is_index = start > 0 and tokens[start - 1].text == "_"
            if token.text == ")" and tokens[start].text == "(" and not is_index and _is_remark(tokens[start + 1 : at]):
                found |= {start, at}
    return found


def _is_remark(tokens: list[Token]) -> bool:
    depth = 0
    for token in tokens:
        depth += (token.text in OPENING) - (token.text in CLOSING)
        if depth == 0 and (token.kind == "word" or token.text in ALL_RELATIONS):
            return True
    return False


def _shared_modulus(items: list[Item]) -> list[Item]:
    """Spell out "a ≡ 0, 1 or 4 (mod 8)" as three congruences."""
    for start, item in enumerate(items):
        texts = [token.text for token in item.tokens]
        if texts.count("≡") != 1 or {"mod", "pmod"} & set(texts):
            continue
        residues, words = [item.tokens[texts.index("≡") + 1 :]], []
        for end, later in enumerate(items[start + 1 :], start + 1):
            others = [token.text for token in later.tokens]
            if later.word in (",", "or", "或"):
                words.append(later.word)
            elif later.word or ALL_RELATIONS & set(others):
                break
            elif (cut := next((at for at, text in enumerate(others) if text in ("mod", "pmod")), None)) is None:
                residues.append(later.tokens)
            elif words and words[-1] != ",":
                cut -= others[cut - 1] == "("
                left, modulus = item.tokens[: texts.index("≡") + 1], later.tokens[cut:]
                spelled = [Item(tokens=left + residue + modulus) for residue in [*residues, later.tokens[:cut]]]
                joined = [part for congruence in spelled for part in (Item(words[-1]), congruence)][1:]
                return items[:start] + joined + _shared_modulus(items[end + 1 :])
    return items
