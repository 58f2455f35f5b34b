"""Matching formulas, with their variables as written or renamed.

A formula is kept as its *code*: one character for each symbol, so that string search does the work.
"""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import islice

import numpy as np
from numpy.typing import NDArray

from porism.memory.recall.notation import FUNCTIONS, SCRIPT_CHARACTERS
from porism.memory.recall.words import DENSE, key

SHORTEST = 3
_LITERAL_RUN = 4
_SHAPE_RUN = 6
_MAX_PLACES = 20
_PRIVATE_USE, _PRIVATE_SIZE = 0xF0000, 0xFFFE
_VARIABLES = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZαβγδεζηθικλμνξοπρστυφχψωΓΔΘΛΞΦΨΩ"
_TO_SHAPE = dict.fromkeys(map(ord, _VARIABLES), "v")
_IS_VARIABLE = np.isin(np.arange(0x400), list(_TO_SHAPE))
_MIXER = np.uint32(0x9E3779B1)
# Brackets and multiplication signs come and go with the spelling: \frac{a \cdot b}{c} is (ab)/c.
_OPTIONAL = re.compile(r"[()\[\]·*](?<![_^]\*)")

_SIGN = re.compile(
    rf"[=<>^\\_{SCRIPT_CHARACTERS}×÷±\u2190-\u22ff\u27f0-\u27ff\u2a00-\u2aff]"
    r"(?:(?<![\\_])|(?<=\\)[A-Za-z]{2}|(?<=\w_)[\w{])"
)
_WEAK_SIGN = re.compile(r"[+*/|!]|\w\(|\s-\s")
_CHUNK = re.compile(r"\\(?:text\w*|mbox)\s*\{[^{}]*\}|\S+|\n")
_PROSE = re.compile(r"""[("'*_]*((?:[^\W\d_]|['’-])+)[)"'*_.,;:?!]*""")
_SHORT_WORDS = frozenset(re.findall(r"\w+", "an as at be by do if in is it no of on or so to we"))
_BREAK = f"[{DENSE}，。；：、？]"
_NOT_PLAIN = re.compile(rf"[{SCRIPT_CHARACTERS}\u0370-\u03ff\u2100-\u214f]")


@lru_cache(maxsize=20_000)
def code(symbols: tuple[str, ...]) -> str:
    joined = "".join(symbols)
    if len(joined) == len(symbols):
        return joined
    return "".join([s if len(s) == 1 else chr(_PRIVATE_USE + key(s) % _PRIVATE_SIZE) for s in symbols])


def bare(formula: str) -> str:
    return _OPTIONAL.sub("", formula)


def _renamed(formula: str) -> str:
    """The variables numbered in the order they first appear."""
    variables = "".join(filter(_VARIABLES.__contains__, dict.fromkeys(formula)))
    return formula.translate(str.maketrans(variables, _VARIABLES[: len(variables)]))


def _runs(text: str, size: int) -> set[str]:
    return {text[start : start + size] for start in range(len(text) - size + 1)}


@lru_cache(maxsize=20_000)
def whole_keys(formula: str) -> tuple[int, int]:
    """The keys of a bare formula as written, and of its pattern of variables."""
    return key(f"={formula}"), key(f"~{_renamed(formula)}")


def run_keys(text: str) -> Iterator[tuple[NDArray[np.intp], NDArray[np.uint32]]]:
    """For bare formulas, one a line: where each run starts and its key. First as written, then of their shapes."""
    written = np.frombuffer(text.encode("utf-32-le"), "<u4")
    shapes = np.where(_IS_VARIABLE.take(written, mode="clip"), ord("v"), written)
    line = np.cumsum(written == ord("\n"))
    for size, characters in ((_LITERAL_RUN, written), (_SHAPE_RUN, shapes)):
        count = max(len(text) - size + 1, 0)
        keys = np.full(count, size, dtype=np.uint32)
        for offset in range(size):
            keys = (keys ^ characters[offset : offset + count]) * _MIXER
            keys ^= keys >> 15
        starts = np.flatnonzero((line[:count] == line[size - 1 :]) & (written[:count] != ord("\n")))
        yield starts, keys[starts]


def _occurrences(part: str, text: str) -> Iterator[int]:
    start = -1
    while (start := text.find(part, start + 1)) >= 0:
        yield start


class Pattern:
    """A formula that is looked for."""

    def __init__(self, formula: str) -> None:
        self.formula = formula
        self.bare = bare(formula)
        self.shape = self.bare.translate(_TO_SHAPE)
        self._literal_runs = _runs(self.bare, min(_LITERAL_RUN, len(self.bare)))
        self._shape_runs = _runs(self.shape, min(_SHAPE_RUN, len(self.shape)))
        self._variables = [place for place, char in enumerate(self.bare) if char in _VARIABLES]
        self._pattern = _renamed(self.bare)

    def telling_runs(self, limit: int) -> set[int]:
        """The keys of the runs with the most different symbols, which are the rarest."""
        chosen: set[int] = set()
        texts = ((self.bare, _LITERAL_RUN), (self.shape, _SHAPE_RUN))
        for (text, size), (starts, keys) in zip(texts, run_keys(self.bare), strict=True):
            variety = {int(run): len(set(text[start : start + size])) for start, run in zip(starts, keys, strict=True)}
            chosen.update(sorted(variety, key=variety.__getitem__, reverse=True)[:limit])
        return chosen

    def locate(self, written: str) -> tuple[float, int]:
        """How well some formulas, one a line, hold this one (1 as written, above 0.7 renamed), and which line does."""
        text = bare(written)
        shape = text.translate(_TO_SHAPE)
        starts = [*islice(_occurrences(self.bare, text), 3), *islice(_occurrences(self.shape, shape), _MAX_PLACES)]
        best, start = max(((self._at(text, start), start) for start in starts), default=(0.0, 0))
        if best > 0.7:
            best += 0.03 * (self.formula.translate(_TO_SHAPE) in written.translate(_TO_SHAPE))
        else:
            literal = [place for run in self._literal_runs if (place := text.find(run)) >= 0]
            similar = [place for run in self._shape_runs if (place := shape.find(run)) >= 0]
            partial = 0.3 * len(literal) / len(self._literal_runs) + 0.35 * len(similar) / len(self._shape_runs)
            if partial > best:
                best, start = partial, sorted(literal + similar)[len(literal + similar) // 2]
        return best, text.count("\n", 0, start)

    def _at(self, text: str, start: int) -> float:
        end = start + len(self.bare)
        found = text[start:end]
        whole = (text[start - 1 : start] in ("", "\n")) + (text[end : end + 1] in ("", "\n"))
        pairs = [(self.bare[place], found[place]) for place in self._variables]
        kept = sum(ours == theirs for ours, theirs in pairs) / len(pairs) if pairs else 1.0
        if _renamed(found) == self._pattern:
            return 0.78 + 0.11 * kept + 0.04 * whole
        # The same shape, but two variables of one formula are a single one in the other.
        distinct = len(set(pairs))
        clashes = 2 * distinct - len({ours for ours, _ in pairs}) - len({theirs for _, theirs in pairs})
        return max(0.0, 0.62 + 0.08 * kept + 0.02 * whole - 0.25 * clashes / distinct)


def has_sign(prose: str) -> bool:
    return bool(_SIGN.search(prose))


def undelimited(prose: str, *, eager: bool = False) -> Iterator[tuple[int, int]]:
    """Where `prose` has formulas typed without dollar signs. `eager` takes `a+b` and `f(x)` too, as a query needs."""
    if not eager and not has_sign(prose):
        return
    start = end = 0
    lines = prose if prose.isascii() else re.sub(_BREAK, "\n", prose)
    for chunk in _CHUNK.finditer(lines + "\n"):
        if not _is_prose(chunk[0]):
            start, end = start if end > start else chunk.start(), chunk.end()
            continue
        run = prose[start:end]
        if has_sign(run) or (eager and _WEAK_SIGN.search(run)):
            yield start, end
        start = end


def _is_prose(chunk: str) -> bool:
    if chunk == "\n" or "://" in chunk:
        return True
    word = _PROSE.fullmatch(chunk)
    if not word or _NOT_PLAIN.search(chunk) or word[1].lower() in FUNCTIONS:
        return False
    longest = max(re.split(r"['’-]", word[1]), key=len)
    return (len(longest) > 2 and not (len(longest) < 5 and longest.isupper())) or word[1].lower() in _SHORT_WORDS
