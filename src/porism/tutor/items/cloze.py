"""Cuts a statement where its conclusion begins, or takes its condition out. No cut falls inside braces."""

import re
from typing import NamedTuple

from porism.markup.scan import math_spans
from porism.tutor.items.prose import FORMULA, outline, tokens

GAP = "[…]"
AGAIN = re.compile(r"(?i)\bif\b|若|如果")

_SETTING = re.compile(
    r"\s*(?:Let|Suppose|Assume|Consider|Fix|Denote|Define|Set|Write|Put|In Situation|With|Notation"
    r"|Assumptions?|Hypothes[ie]s|设|令|假设|假定|给定|记)(?![a-z])"
)
_SENTENCE_END = re.compile(rf"\.\s+(?=[A-Z{FORMULA}(*-])|\.\s*\Z|[。．]\s*")
_THEN = re.compile(r"\b[Tt]hen\b,?|(?<![法准原规正否])则|那么")
_EQUIVALENT = re.compile(r"(?i)following\s+(?:\w+\s+){0,2}?are\s+equivalent|\bTFAE\b|(?:以下|下列|下述|如下).{0,8}等价")
_IFF = re.compile(r"\bif\s+and\s+only\s+if\b|\biff\b|当且仅当|充(?:分必)?要条件[是为]|等价于|⟺|⇔")
_SUCH_THAT = re.compile(r"\bsuch\s+that\b|使得?")
_LIST_ITEM = re.compile(r"\n[ \t]*(?:[-*+]|\(?\w{1,3}[.)]|（\w{1,3}）)\s")
_VERB = re.compile(
    r"\b(?:is|are|ha(?:s|ve)|exists?|implies|equals|can\s+be|admits?|contains?|forms?(?=\s+an?\b)|induces?|defines?)\b"
    r"(?:\s+(?:given\s+by|equal\s+to)\b)?|(?<![于但总])是|等于|存在|[必都均]有|必(?![须要])|一定|称为|叫做"
)
_ONLY_VERB = re.compile(
    r"\b(?:converge|diverge|commute|coincide|preserve|divide|agree|vanishe?|attain|satisfie|embed)s?\b"
    r"|整除|把|取到|(?:一致|绝对|处处)?(?:收敛|发散|连续|可[导微积逆解]|有界|紧)(?=[。.\s]*$)"
)
_FORMULA_PART = re.compile(
    r"(?P<relation>\\(?:[lg]eq?(?:slant)?|neq?|cong|simeq|equiv|subset(?:eq)?|supset(?:eq)?|iff|implies|notin"
    r"|(?:Long)?[Ll]eftrightarrow|Rightarrow)(?![A-Za-z])|[=<>≤≥≅])"
    r"|(?P<open>\\(?:begin|left|langle)(?![A-Za-z])|\\\{|[{(\[])|(?P<close>\\(?:end|right|rangle)(?![A-Za-z])|\\\}|[})\]])"
    r"|\\[A-Za-z]+|\\."
)
_WRAPPER = re.compile(r"\s*\\begin\{(equation|align|aligned|gather|split|displaymath)(\*?)\}(.*)\\end\{\1\2\}\s*", re.S)
_CONDITION = re.compile(r"(?:^|(?<=[.。，,]))\s*(?:If|Suppose(?: that)?|Assume(?: that)?|若(?!干)|如果)(?![a-z])")


class Cut(NamedTuple):
    shown: str
    """With `GAP` for what is left out."""
    hidden: str


def conclusion(text: str) -> Cut | None:
    """The statement up to the point where it says what is true."""
    prose = outline(text)
    if found := _EQUIVALENT.search(prose):
        items = list(_LIST_ITEM.finditer(prose, found.end()))
        if len(items) > 1:
            return _at(text, items[1].end())
    start = _conclusion_start(prose)
    stop = _SENTENCE_END.search(prose, start)
    end = stop.end() if stop else len(text)
    listed = _LIST_ITEM.search(prose, start, end)
    end = listed.start() if listed else end
    if found := _IFF.search(prose, start, end):
        return _at(text, found.end())
    if listed and tokens(text[:end]):
        return _at(text, end)
    verb = _VERB.search(prose, start, end)
    # "There exists […]" could go on in any way at all.
    such = verb and verb[0].startswith(("exist", "存在")) and _SUCH_THAT.search(prose, verb.end(), end)
    if such and (cut := _at(text, such.end())):
        return cut
    if verb and not re.match(rf"[\s:：]*{FORMULA}", prose[verb.end() :]):
        return _at(text, verb.end()) or _at(text, verb.start())
    if not verb and (only := _ONLY_VERB.search(prose, start + 1, end)) and (cut := _at(text, only.start())):
        return cut
    if cut := _in_formula(text, verb.end() if verb else start, end):
        return cut
    return (_at(text, verb.end()) if verb else None) or _at(text, start) or _halved(text, prose)


def condition(text: str) -> Cut | None:
    """The statement without what stands between its "if" and its "then"."""
    prose = outline(text)
    opening = _CONDITION.search(prose)
    closing = opening and _THEN.search(prose, opening.end())
    if not opening or not closing or _IFF.search(prose) or _EQUIVALENT.search(prose):
        return None
    hidden = text[opening.end() : closing.start()]
    ending = re.search(r"[\s,，.。]*\Z", hidden)
    if len(tokens(hidden)) < 3 or not ending:
        return None
    return Cut(f"{text[: opening.end()]} {GAP}{ending[0] or ' '}{text[closing.start() :]}", hidden.strip())


def has_hypotheses(text: str) -> bool:
    prose = outline(text)
    return len(tokens(prose[: _conclusion_start(prose)])) >= 7


def _conclusion_start(prose: str) -> int:
    start = 0
    while _SETTING.match(prose, start) and (end := _SENTENCE_END.search(prose, start)):
        # A sentence that ends in a formula has its full stop inside it.
        if then := _THEN.search(prose, start, end.start()):
            return then.end()
        if not prose[end.end() :].strip():
            comma = max(prose.rfind("，", start), prose.rfind(",", start))
            return comma + 1 if comma > 0 else start
        start = end.end()
    end = _SENTENCE_END.search(prose, start)
    conditional = re.match(r"\s*(?:If|Given|若|如果|[-*(\d])", prose[start:]) or _SETTING.match(prose, start)
    then = _THEN.search(prose, start, len(prose) if conditional or not end else end.start())
    if not then and conditional and (pause := re.compile("[,，]").search(prose, start)):
        return pause.end()
    return then.end() if then else start


def _at(text: str, position: int) -> Cut | None:
    shown, hidden = text[:position], text[position:]
    if not tokens(shown) or not tokens(hidden) or (len(tokens(shown)) < 3 and "$" not in shown):
        return None
    unclosed = "**" * (outline(shown).count("**") % 2)
    return Cut(f"{shown.rstrip()}{unclosed} {GAP}", hidden)


def _in_formula(text: str, start: int, end: int) -> Cut | None:
    """Keep the left side of the first long formula in a stretch."""
    spans = [span for span in math_spans(text) if start <= span.start < end]
    if not spans:
        return None
    longest = max(len(span.tex) for span in spans)
    span = next(span for span in spans if len(span.tex) > 0.6 * longest)
    tex = span.tex
    while wrapped := _WRAPPER.fullmatch(tex):
        tex = wrapped[3]
    depth = 0
    for part in _FORMULA_PART.finditer(tex):
        depth += bool(part["open"]) - bool(part["close"])
        if part["relation"] and depth == 0 and tex[: part.start()].strip("& \n"):
            left = re.sub(r"(?<!\\)&", "", tex[: part.end()]).strip()
            # Half-open intervals can balance a brace that is still open.
            if left.count("{") != left.count("}") or "\\\\" in left:
                return None
            marks = "$$" if span.display else "$"
            return Cut(f"{text[: span.start]}{marks}{left}{marks} {GAP}", tex[part.end() :] + text[span.end :])
    return None


def _halved(text: str, prose: str) -> Cut | None:
    """The last resort: the gap between words that is nearest to the middle."""
    gaps = [found.start() for found in re.finditer(r"\s|(?<=[\u4e00-\u9fff，])(?=[\u4e00-\u9fff])", prose)]
    return _at(text, min(gaps, key=lambda gap: abs(gap - len(text) / 2))) if gaps else None
