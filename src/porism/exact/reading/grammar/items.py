"""Groups tokens into the items that sentences are made of: words, and unbroken stretches of mathematics."""

from collections.abc import Collection
from dataclasses import dataclass

from porism.exact.claims.language import too_many_readings, unread
from porism.exact.claims.symbols import ALL_RELATIONS, CLOSING, OPENING, OPERATORS, PUNCTUATION
from porism.exact.reading.grammar.layout import without_layout
from porism.exact.reading.tokens import Token, check_length, check_runs, respelled, scan, written

_CASE_WORDS = ("if", "for", "when", "otherwise", "and", "is", "an", "even", "odd", "integer", "rational", "irrational")


@dataclass(frozen=True)
class Item:
    word: str = ""
    tokens: tuple[Token, ...] = ()

    def __str__(self) -> str:
        return self.word or written(list(self.tokens))


def plain_text(text: str) -> str:
    """A statement without its layout, in the scanner's spelling."""
    check_length(text.strip())  # first, since taking off the layout is not linear
    return respelled(without_layout(text))


def known_tokens(text: str, vocabulary: Collection[str], beside: str = "") -> list[Token]:
    """The tokens of a `plain_text`, provided that the grammar knows every word."""
    tokens = scan(text, vocabulary=vocabulary)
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
        elif token.kind == "word" and token.text in _CASE_WORDS and _is_in_cases(stretch):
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


def _is_in_cases(stretch: list[Token]) -> bool:
    return sum((token.text == "cases") - (token.text == "endcases") for token in stretch) > 0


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


def with_shared_bounds(items: list[Item]) -> list[list[Item]]:
    """The ways to read each "0 ≤ x, y ≤ 1": as bounds on both letters, or as two conditions."""
    for start, item in enumerate(items):
        if not (low := _bounded(item.tokens[::-1])):
            continue
        letters, end = [low[0][::-1]], start + 2
        while end < len(items) and items[end - 1].word == "," and _is_name(items[end].tokens):
            letters, end = [*letters, items[end].tokens], end + 2
        if end >= len(items) or items[end - 1].word != "," or not (high := _bounded(items[end].tokens)):
            continue
        before, after, letters = low[1][::-1], high[1], [*letters, high[0]]
        if before[-1].text[0] != after[0].text[0] or len({written(list(name)) for name in letters}) < len(letters):
            continue
        # "a > b, c > 0" is two conditions; "0<x,y<1" is one.
        if _is_name(before[:-1]) and (before[0].text in "xyz") == (letters[0][0].text in "xyz"):
            continue
        numeric = all(token.kind != "letter" for token in before + after)
        shared = [part for name in letters for part in (Item("and"), Item(tokens=before + name + after))][1:]
        ways = [shared] + [items[start : end + 1]] * (items[end].tokens[0].spaced or not numeric)
        return _continued(items[:start], ways, with_shared_bounds(items[end + 1 :]))
    return [items]


def _continued(first: list[Item], ways: list[list[Item]], rests: list[list[Item]]) -> list[list[Item]]:
    if len(rests) > 2:
        raise too_many_readings()
    return [first + way + rest for way in ways for rest in rests]


def _is_name(tokens: tuple[Token, ...]) -> bool:
    shape = "".join({"letter": "a", "number": "1"}.get(token.kind, token.text) for token in tokens)
    return shape in ("a", "a_1", "a_{1}")


def _bounded(tokens: tuple[Token, ...]) -> tuple[tuple[Token, ...], tuple[Token, ...]] | None:
    """The name that the tokens start with, in either direction, and the inequality sign and bound after it."""
    at = next((at for at, token in enumerate(tokens) if token.text in ("<", "<=", ">", ">=")), 0)
    return (tokens[:at], tokens[at:]) if _is_name(tokens[:at]) or _is_name(tokens[:at][::-1]) else None
