"""Ways in which the surrounding text can make an equality true although plain arithmetic says that it is false."""

import math
import re
from fractions import Fraction
from functools import cached_property

from porism.exact.equalities.sides import Equality

_NEAR = 250
_MAX_MODULI = 200

_SENTENCE_END = re.compile(r"\.\$?\s|。")
_FILLER = r"(?:[\s${}(~]|\\[,;! (]|\\text\{){0,8}+"
_MODULO = r"(?i:\\[pb]?mod|\bmod(?:ulo|ulus)?|\bcharacteristic|模(?![型拟式糊仿长])|特征为?)(?![a-z])"
# A plain F_5 is more often a Fibonacci number than a field.
_RING = r"(?:(?:\\(?:mathbb|mathbf|Bbb) ?\{?|\\|field \$?|(?:in|over) (?=F_)|\b(?=Z))[ZF]\}?|[ℤ𝔽])"
_SET = rf"{_RING}(?:_|/(?=[\d(a-z])|(?=[₀-₉]))|\bGF\}}?(?=\()"
_MODULUS = re.compile(rf"(?:{_MODULO}|{_SET}){_FILLER}(?P<modulus>[0-9₀-₉]{{1,30}}|[A-Za-z](?![a-z]))?")
_CONGRUENT = re.compile(r"≡|\\equiv")
_RESIDUES = re.compile(r"remainder|residue|congruen|≡|\\equiv|余数|同余|剩余", re.I)
_IMPLIED_MODULI = [
    (re.compile(r"(?:last|final|units?|ones) (?:\w+ )?digit|个位|末.?位|尾数", re.I), 10),
    (re.compile(r"\bparit(?:y|ies)|奇偶", re.I), 2),
    (re.compile(r"\b(?:o.)?clock\b|钟", re.I), 12),
    (re.compile(r"digital root|casting out", re.I), 9),
]
_OTHER_ARITHMETIC = re.compile(
    r"\b(?:xor|nim|tropical|max-plus|min-plus|boolean|bitwise|concatenat)|异或|布尔|按位", re.I
)
_STRUCTURE = re.compile(
    r"\b(?:(?:semi|sub)?(?:ring|field|group)s?|monoids?|ideals?|modules?|integral domain)\b"
    r"|(?<![循圆])环|(?<![义区值邻])域|群|理想",
    re.I,
)
_SYMBOL = re.compile(r"Legendre|Jacobi|Kronecker|quadratic (?:non-?)?re[sc]i|勒让德|雅可比|二次(?:非?剩余|互反)", re.I)
_OVER = r"\( ?(?:\\[dt]?frac ?\{?-?\d+\}?\{?\d+\}?|-?\d+ ?/ ?\d+) ?\)"
_CYCLES = r"(?:\([1-9]+\)(?:\^\{?-?\d+\}?)? ?(?:\\cdot|[*·])? ?)+"
_BASE = re.compile(
    r"\b(?:in|into|to|use|using|are|is) (?:base|radix)[-\s$(\\](?!10\b|ten\b|case)|\(base|base-(?!10\b|ten\b|case)"
    r"|\bbase \S{1,12} (?:expansion|represent|notation|digit|num|arith|system)|(?<!十)进制"
    r"|\b(?:binary(?! (?:op|rel|tree|matri))|ternary|octal|hex(?:adecimal)?)\b",
    re.I,
)
_ROUNDED = re.compile(
    r"approx|≈|\babout\b|roughly|\bround|nearest|estimat|truncat|\bfloor|ceiling|quotient|remainder|\brem\b|left over"
    r"|integer (?:division|part|arithmetic)|and an? (?:half|third|quarter)|约|近似|估|四舍五入|取整|商|余",
    re.I,
)
_DISOWNED = re.compile(
    r"contradict|impossible|absurd|is false|not (?:true|possible|occur)|fails|no solution|矛盾|不成立|不可能|错误|无解",
    re.I,
)
_DENIED = re.compile(r"(?:(?:contradiction|not true|false) that|cannot have|不可能有?)[\s$]*$", re.I)
_DEFINING = re.compile(r"defin|operation|new (?:addition|multiplication|product)|定义(?!域)|规定|运算", re.I)
_OPERATORS = [r"\*|\\ast|∗", r"\\times|×", r"\\cdot(?!s)|[·⋅]", r"\+", r"-|−", r"\^", r"/|\\div|÷"]


class Context:
    def __init__(self, text: str) -> None:
        self._text = text

    def excuses(self, equality: Equality, left: Fraction, right: Fraction) -> bool:
        """Whether a reader could take it as true, given the values of its sides."""
        before = self._text[max(equality.position - _NEAR, 0) : equality.position]
        after = self._text[equality.position : equality.position + _NEAR]
        near = before + after
        both = f"{equality.left} = {equality.right}"
        sentence = _SENTENCE_END.split(before)[-1] + _SENTENCE_END.split(after)[0]
        return (
            _is_rounded(equality, left, right, sentence, near)
            or self._is_congruence(left - right, sentence, near)
            or self._is_other_notation(equality, left, right)
            or (self._has_other_base and bool(re.search(r"\d\d", both)))
            or bool(_OTHER_ARITHMETIC.search(near))
            or any(re.search(operator, both) for operator in self._redefined)
            or any(re.search(rf"{re.escape(name)}(?![\d^}}])", self._text) for name in re.findall(r"C_\d+", both))
            or (equality.right.replace(" ", "") == "+".join(equality.left) and bool(re.search("digit|位", near)))
            or ("binom" in both and bool(re.search("vector|向量", near)))
        )

    def disowns(self, equality: Equality) -> bool:
        """Whether the text itself calls it false."""
        before = self._text[max(equality.position - _NEAR, 0) : equality.position].rstrip()
        if _DENIED.search(before.removesuffix(equality.left)):
            return True
        return bool(_DISOWNED.search(self._text, equality.position, equality.position + len(equality.right) + 60))

    def _is_congruence(self, difference: Fraction, sentence: str, near: str) -> bool:
        # An unknown modulus excuses anything, but only in its own sentence if the writer has ≡ for congruences.
        reach = sentence if _CONGRUENT.search(near) else near
        named = [match["modulus"] or "" for match in _MODULUS.finditer(reach)]
        if not all(name.isdigit() for name in named) or (not named and _RESIDUES.search(reach)):
            return True
        moduli = {_number(name) for name in _MODULUS.findall(near) if name.isdigit()}
        moduli |= {modulus for words, modulus in _IMPLIED_MODULI if words.search(near)}
        if any(modulus and difference.numerator % modulus == 0 for modulus in moduli | self._standing[0]):
            return True
        return any(math.gcd(difference.numerator, order) > 1 for order in self._standing[1])

    @cached_property
    def _standing(self) -> tuple[set[int], set[int]]:
        """Moduli that may hold throughout, unlike the one that ends a congruence; and the orders of finite fields."""
        moduli: set[int] = set()
        orders: set[int] = set()
        letters: set[str] = set()
        for match in _MODULUS.finditer(self._text):
            trailing = _CONGRUENT.search(self._text, max(match.start() - 40, 0), match.start())
            if (name := match["modulus"]) and not trailing and len(moduli) + len(orders) < _MAX_MODULI:
                if name.isdigit():
                    (orders if re.search("[F𝔽]", match[0]) else moduli).add(_number(name))
                else:
                    letters.add(name)
        for letter in letters:
            given = re.findall(rf"\b{letter} ?= ?([0-9]{{1,30}})", self._text)
            moduli |= set(map(int, given[:_MAX_MODULI])) - {1}
        return moduli, orders

    def _is_other_notation(self, equality: Equality, left: Fraction, right: Fraction) -> bool:
        sides = (equality.left, equality.right)
        units = {left, right} & {-1, 0, 1}
        # Legendre symbols look like fractions in brackets, and cycles like products.
        symbols = any(re.fullmatch(rf"-? ?(?:{_OVER} ?(?:\\cdot|[*·])? ?)+", side) for side in sides)
        if symbols and (units or all(re.search(_OVER, side) for side in sides)):
            return True
        if self._has_symbols and any(re.search(_OVER, side) for side in sides):
            return True
        if all(re.fullmatch(rf"{_CYCLES}|1", side) for side in sides) and re.search(r"\)\S* ?\S*\(|\^", "".join(sides)):
            return True
        # The numbers of earlier equations, as in "(1) + (2) = 0".
        if equality.first and re.fullmatch(r"\(\d\d?\)|\(\d(?:\.\d+)?\)(?: ?\S+ ?\(\d(?:\.\d+)?\))*", equality.left):
            return True
        if not self._has_structure:
            return False
        # In a ring or group, 1 + 1 = 0, (2) + (3) = (1) and |2| = 3 can all hold.
        generated = any(re.fullmatch(r"(?:[(|]-?\d+[)|][-+^\d{} ]*)+", side) for side in sides)
        return generated or any(re.fullmatch("-?[01]", side) for side in sides)

    @cached_property
    def _has_other_base(self) -> bool:
        return bool(_BASE.search(self._text))

    @cached_property
    def _has_structure(self) -> bool:
        return bool(_STRUCTURE.search(self._text))

    @cached_property
    def _has_symbols(self) -> bool:
        return bool(_SYMBOL.search(self._text))

    @cached_property
    def _redefined(self) -> list[str]:
        """The operators to which the text gives a meaning of its own, as in "define a * b = a + b + ab"."""
        return [operator for operator in _OPERATORS if _is_redefined(operator, self._text)]


def _is_redefined(operator: str, text: str) -> bool:
    alone = rf"(?:\$|\\\(|[“\"]) ?(?:{operator}) ?(?:\$|\\\)|[”\"])"
    if re.search(rf"(?:operation|运算) ?(?:{alone}|(?:{operator})\s)|{alone}[\w ]{{0,30}}(?:operation|运算)", text):
        return True
    use = rf"(?<![\w\\^_+*/-])(?P<a>[a-z]) ?(?:{operator}) ?(?P<b>[a-z])(?![A-Za-z0-9])(?:[\s$]|\\\)){{0,3}}"
    by_formula = r"=(?=[^=.,;\n]{0,40}(?P=a))(?=[^=.,;\n]{0,40}(?P=b))"
    for match in re.finditer(rf"{use}(?:(?P<plainly>:=|denote|means|is defined|表示)|{by_formula}|to be|as\b)", text):
        if match["plainly"] or "*" in match[0] or _DEFINING.search(text, max(match.start() - 80, 0), match.start()):
            return True
    return False


def _number(digits: str) -> int:
    return int(digits.translate(str.maketrans("₀₁₂₃₄₅₆₇₈₉", "0123456789")))


def _is_rounded(equality: Equality, left: Fraction, right: Fraction, sentence: str, near: str) -> bool:
    error, size = abs(left - right), max(abs(left), abs(right))
    both = f"{equality.left} = {equality.right}"
    if error < 1 and _ROUNDED.search(near):
        return True
    if error <= size / 20 and re.search(r"0\b", both) and _ROUNDED.search(sentence):
        return True
    if error <= size / 20 and re.search(r"\d ?(?:\\times|\\cdot|[*×·]) ?10(?:\^|[⁰¹²³⁴-⁹⁻])", both) and "." in both:
        return True
    for side in (equality.left, equality.right):
        if (decimal := re.fullmatch(r"[-−]? ?[\d,]*\.(\d+)", side)) and error < Fraction(1, 10 ** len(decimal[1])):
            return True
    # A decimal inside a calculation may itself have been rounded, as in 1.414^2 = 2.
    inside = [side for side in (equality.left, equality.right) if not re.fullmatch(r"[-−]? ?[\d,.]+", side)]
    return any(re.search(r"\.\d", side) for side in inside) and error <= size / 80
