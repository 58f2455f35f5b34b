"""Remarks that only say that a sign has its usual meaning, such as "where i is the imaginary unit"."""

import re
from collections.abc import Collection

from porism.exact.claims.terms import Term, rewritten

_FUNCTIONS = {"φ": "totient", "τ": "divisor_count", "σ": "divisor_sum"}
_IS = r" *(?:is|denotes?|means|represents|stands for|是|为|表示) *"
_OF = r"(?: *\( *[a-z] *\))?\$?"
_LETTER = r" *\$?[a-z] *\$?"
_MEANINGS = {
    "i": rf"\$?i\$?{_IS}(?:the imaginary unit|虚数单位)"
    r"|(?!\A)\$?i *(?:\^ *\{?2\}? *= *-1|= *\\sqrt *\{ *- *1\})\$?",
    "e": rf"\$?e\$?{_IS}(?:Euler['’]s number|the base of (?:the )?natural logarithms?|自然对数的底数?)",
    "φ": rf"\$?(?:\\(?:var)?phi|φ){_OF}{_IS}(?:Euler['’]s (?:totient |phi )?function|欧拉函数)",
    "τ": rf"\$?(?:\\tau|τ){_OF}{_IS}(?:the number of positive divisors(?: of{_LETTER})?|正因数的个数)",
    "σ": rf"\$?(?:\\sigma|σ){_OF}{_IS}(?:the sum of the positive divisors(?: of{_LETTER})?|正因数之和)",
    "!": rf"\$?[a-z] *!\$?{_IS}(?:the factorial of{_LETTER}"
    r"|the product of (?:all )?(?:the )?(?:positive )?integers from "
    rf"\$?1\$? (?:to|through){_LETTER})",
    "⌈": rf"\$?(?:\\lceil|⌈) *\{{?[a-z]\}}? *(?:\\rceil|⌉) *\$?{_IS}the (?:least|smallest) integer "
    rf"(?:(?:that is )?greater than or equal to|not less than){_LETTER}",
    "gcd": rf"\$? *\\?gcd *\([a-z], *[a-z]\)\$?{_IS}the greatest common (?:divisor|factor) of{_LETTER} and{_LETTER}",
    "⌊": rf"(?:[Ff]or (?:any |all )?real (?:numbers? )?{_LETTER},? *)?"
    rf"\$?(?:\\lfloor|⌊) *\{{?[a-z]\}}? *(?:\\rfloor|⌋) *\$?{_IS}the (?:greatest|largest) integer "
    rf"(?:(?:that is )?less than or equal to|not (?:exceeding|greater than)|\$?\\leq?){_LETTER}",
}
_LEAD = r"(?:(?:[Ww]here|[Hh]ere,?|(?:Note|Reminder):?(?: here| that)?|Recall that|As usual,|其中) *)"
_END = r"(?: *[.。]|\s*$)"


_FORMS = (
    r"an? (?:decimal|integer|single number|whole number|mixed number)|decimal form"
    r"|an ordered (?:pair|triple)(?: \$\((?:x, ?y(?:, ?z)?|[aA], ?[bB](?:, ?[cC])?|m, ?n|p, ?q|u, ?v)\)\$?)?"
    r"|simplest (?:radical )?form|lowest terms|simplified radical form|standard form|expanded form|radical form"
    r"|the form \$[^$]{1,20}\$(?:, where [^.]{1,60} are (?:real numbers|integers|constants))?|terms of [^.]{1,30}"
    r"|an? (?:integer|residue|number|answer) (?:from|between) \S+ (?:to|and) \S+(?: inclusive)?"
    r"|a residue modulo \S+"
)
_FORM = re.compile(
    rf"\(? *(?:Express|Give|Write|Enter|State) your answer(?: (?:as|in) (?:{_FORMS}))+\.\)?"
    r"|\(? *(?:Give an answer|Your answer should be(?: an integer)?) (?:between|from) "
    r"\S+ (?:and|to) \S+?(?: inclusive)?\.\)?"
    r"|\( *Give an exact answer\.\)|Simplify your answer(?: as much as possible)?\."
)


def without_notes(text: str) -> tuple[str, frozenset[str]]:
    """`text` without such remarks, and the signs that they explain."""
    explained = set()
    text = re.sub(r"(\$\$?)([^$]+)\1", _with_stop_outside, text)
    # The form that an answer should take does not change its value.
    text = _FORM.sub(" ", text) if "Show that it is" in text else text
    for sign, meaning in _MEANINGS.items():
        for pattern in (
            rf"\( *{_LEAD}?(?:{meaning})[ .]*\)",
            rf"(?:^|(?<=[.。?])|(?<=\?\$))\s*{_LEAD}?(?:{meaning}){_END}",
            rf",? *(?:where|其中) *(?:{meaning})(?= *(?:[,.。?]|$))",
        ):
            text, count = re.subn(pattern, " ", text)
            explained |= {sign} if count else set()
    return text, frozenset(explained)


def _with_stop_outside(formula: re.Match[str]) -> str:
    inside = formula[2].rstrip()
    stop = inside[-1:] in (".", ",") and not inside.endswith("..")
    return f"{formula[1]}{inside[:-1]}{formula[1]}{inside[-1]}" if stop else formula[0]


def with_meanings(term: Term, explained: Collection[str]) -> Term:
    """`term` with the functions that a remark has named."""

    def named(part: Term) -> Term:
        known = part.op == "call" and len(part.args) == 1 and part.name in explained and part.name in _FUNCTIONS
        return Term(_FUNCTIONS[part.name], part.args) if known else part

    return rewritten(term, named)
