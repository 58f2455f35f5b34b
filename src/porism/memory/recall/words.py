"""Turns prose into the terms of the index: stems, pairs of stems, and the characters and pairs of Chinese."""

import re
import sqlite3
import threading
import unicodedata
import zlib
from collections.abc import Iterable
from functools import cache, lru_cache
from itertools import filterfalse, pairwise

# Scripts written without spaces (Thai, kana, Han), and Hangul, which glues its particles on.
DENSE = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af\U00020000-\U0002ffff"
LONGEST_WORD = 60

# Classes this large take milliseconds to compile, so that is left until a text needs them.
_WORD = rf"[{DENSE}]+|[^\W_{DENSE}]+"
_DENSE = f"[{DENSE}]"
_ASCII_GAPS = bytes(byte if chr(byte).isalnum() else ord(" ") for byte in range(256))
_ACCENT = re.compile(r"""[\u0300-\u036f\u00ad\u200b-\u200d]|\\['"`^~]""")
_POSSESSIVE = re.compile(r"['’](?<=\w.)s\b")
STOP = frozenset(
    re.findall(
        r"\w+",
        "a an the is are was were be been being am has have had having do does did of in on at to for from with by "
        "and or that which who whose it its this these those there then than thus hence so as if we you i me my our "
        "us they them their he she his her let such also any some can could may will would shall should what how why "
        "when where whether into about but very just please",
    )
)
_IRREGULAR = {"matrices": "matrix", "vertices": "vertex", "indices": "index", "simplices": "simplex", "loci": "locus"}
_IRREGULAR |= {"bases": "basis", "axes": "axis", "radii": "radius", "spectra": "spectrum", "maxima": "maximum"}
_IRREGULAR |= {"minima": "minimum", "extrema": "extremum", "suprema": "supremum", "infima": "infimum"}
_IRREGULAR |= {"criteria": "criterion", "sheaves": "sheaf", "presheaves": "presheaf", "tori": "torus"}
_IRREGULAR |= {"formulae": "formula", "polyhedra": "polyhedron", "hypotheses": "hypothesis", "strata": "stratum"}
_BRITISH = (
    (re.compile(r"(?<=\w{3})is(?=(?:e|es|ed|ing|able|ations?|ers?)$)"), "iz"),
    (re.compile(r"(?<=\w{3})our(?=(?:hood|ing|ed|able)?s?$)"), "or"),
    (re.compile(r"(?<=\w{2}[bt])re(?=s?$)"), "er"),
)
# Porter's stemmer keeps these apart from their verb or adjective.
_FAMILY = re.compile(r"(?<=morph)ism$|(?<=compos)it$|(?<=divi)[sd](?:or)?$|(?<=multipl)i(?:c)?$|(?<=inver)[st]$")


class _Porter:
    """SQLite's own stemmer, which spares a dependency."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._db = sqlite3.connect(":memory:", check_same_thread=False)
        self._db.execute("CREATE VIRTUAL TABLE words USING fts5(word, tokenize=porter)")
        self._db.execute("CREATE VIRTUAL TABLE stems USING fts5vocab(words, row)")

    def stem(self, word: str) -> str:
        with self._lock:
            self._db.execute("INSERT INTO words VALUES (?)", (word,))
            found: str = self._db.execute("SELECT term FROM stems").fetchone()[0]
            self._db.rollback()
            return found


_porter = cache(_Porter)


@lru_cache(maxsize=200_000)
def stem(word: str) -> str:
    if "а" <= word[0] <= "я":
        return re.sub(r"(?<=\w{3})(?:[ое]го|[ое]в|[аеиоуыьэюя]+(?:ми?|х)?)$", "", word)
    if not (word.isascii() and word.isalpha()) or len(word) < 3:
        return word
    word = _IRREGULAR.get(word, word)
    for british, american in _BRITISH:
        word = british.sub(american, word)
    return _FAMILY.sub("", _porter().stem(re.sub(r"(?<=[^e]ed)ness$", "", word)))


def fold(text: str) -> str:
    """`text` without case, accents, ligatures or full-width forms."""
    if not text.isascii():
        text = unicodedata.normalize("NFKC", _ACCENT.sub("", unicodedata.normalize("NFKD", text)))
    elif "\\" in text:
        text = _ACCENT.sub("", text)
    text = text.casefold()
    return _POSSESSIVE.sub("", text) if "'s" in text or "’" in text else text


@lru_cache(maxsize=200_000)
def form(word: str) -> str:
    """The word itself, in the singular. Stems alone confuse "generic" with "generated"."""
    return "'" + re.sub(r"(?<=\w{2}[^s])s$", "", word)


def runs(text: str) -> list[str]:
    """Every word of a text, folded."""
    text = fold(text)
    return text.encode().translate(_ASCII_GAPS).decode().split() if text.isascii() else re.findall(_WORD, text)


def split(text: str) -> list[str]:
    """The words that say something, and the runs of Chinese."""
    return list(filter(_counts, runs(text)))


@lru_cache(maxsize=200_000)
def _counts(word: str) -> bool:
    return word not in STOP and (1 < len(word) <= LONGEST_WORD or word.isdigit() or is_dense(word))


def is_dense(word: str) -> bool:
    return not word.isascii() and bool(re.match(_DENSE, word))


def pairs(units: Iterable[str]) -> list[str]:
    """Neighbours joined without a gap, so that "non-zero" also finds "nonzero"."""
    return [first + second for first, second in pairwise(units)]


def key(term: str) -> int:
    """The number under which the index files a term."""
    return zlib.crc32(term.encode())


@lru_cache(maxsize=200_000)
def _keys_of(word: str) -> tuple[int, int, bytes]:
    return key(stem(word)), key(form(word)), stem(word).encode()


def keys(text: str) -> list[int]:
    """The keys of every stem, form and pair of a text, and of its Chinese characters and their pairs."""
    found, spaced = [], split(text)
    if not text.isascii() and re.search(_DENSE, text):
        found = [key(term) for run in filter(is_dense, spaced) for term in (*run, *pairs(run))]
        spaced = list(filterfalse(is_dense, spaced))
    if not spaced:
        return found
    stems, forms, spelt = zip(*map(_keys_of, spaced), strict=True)
    # A checksum can be carried on, which gives the key of a pair without joining its stems.
    return [*found, *stems, *forms, *map(zlib.crc32, spelt[1:], stems)]
