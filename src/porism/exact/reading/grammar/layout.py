"""Takes off what is only layout: a title, a label, emphasis, bullets, and the lettering of multiple choice."""

import re

from porism.exact.claims.language import unread
from porism.exact.reading.grammar.choices import without_choices

# A title is dropped only if made of these words. Any other word might ask for a method or change the question.
_LABEL = (
    r"problem|exercise|theorem|lemma|claim|statement|question|proposition|corollary|task|example|homework|conjecture"
    r"|问题|题目|习题|练习|定理|引理|命题|例题|作业|猜想|例|第\s*[\d一二三四五六七八九十]+\s*题"
)
_TOPIC = (
    r"an?|the|of|and|for|on|in|my|first|two|three|four|five|six|seven|simple|easy|classic|classical|little|small"
    r"|sums?|products?|squares?|cubes?|powers?|odd|even|consecutive|numbers?|integers?|primes?|identity|identities"
    r"|inequality|inequalities|divisibility|equations?|formula|series|sequences?|recurrence|remainders?|algebra"
    r"|theory|geometric|arithmetic|telescoping|polynomial|quadratic|binomial|factori[sz]ation|difference|warm|up"
    r"|am|gm|cauchy|schwarz|bernoulli|nesbitt|gauss|nicomachus|fibonacci|lagrange|schur|euler|fermat|sophie|germain"
    r"|set|sheet|worksheet|week|assignment|quiz|exam|test|practice|chapter|section|lecture|hw|no|about|from|with|some"
    r"|nice|neat|cute|short|quick|basic|elementary|standard|famous|useful|another|second|third|eight|nine|ten|twelve"
    r"|closed|form|variables?|multiples?|fractions?|reciprocals?|factorials?|roots?|bounds?|estimate|means?|triangle"
    r"|triangular|harmonic|finite|linear|cubic|algebraic|trigonometric|exponential|diophantine|congruences?|parity"
    r"|systems?|relation|recursion|progression|summation|expansion|calculation|computation|digits?|last|absolute"
    r"|values?|facts?|property|result|puzzle|proofs?|coefficients?|positive|natural|real|complex|brahmagupta|young"
    r"|一个|一道|平方|立方|奇数|偶数|整数|连续|恒等式|不等式|整除|求和|公式|数列|方程组?|余数|均值|基本|[的和差之性题]"
    r"|证明|简单|经典|关于|递推|通项|等差|等比|裂项|同余|不定|数论|代数|柯西|伯努利|绝对值|最[大小]?值|计算|自然数|[实复素质]数"
    r"|第\s*[\d一二三四五六七八九十]+\s*[章节周次讲]"
)
# These may be all that says what the letters stand for, as in "For odd integers".
_RESTRICTING = re.compile(
    r"\b(?:odd|even|consecutive|integer|prime|positive|natural|real|complex|multiple|triangle|triangular|diophantine)"
    r"|\b(?:for|in|on|with) (?:squares|cubes|powers)|[奇偶整实复素质]数|自然数|连续|不定",
    re.IGNORECASE,
)
_TITLE = re.compile(rf"(?:(?:{_LABEL}|{_TOPIC})(?:['’]s)?(?![a-z])|[\d\s.:：,()（）*_–—-])*+", re.IGNORECASE)
_HEADING = re.compile(r"(?m)^ {0,3}#{1,6}[ \t]+(.*)$")
_OF_THE_CLAIM = re.compile(r"(?i)(?:claim|statement|question|task|命题|问题)[.:：]?")
_MARKS = r"(?:[(（\[]\d+ ?(?:points?|marks?|pts|分)[)）\]]\s*)"
_OPENING = re.compile(
    rf"\s*(?:[【\[]?(?i:{_LABEL})\s*(?:\d+(?:\.\d+)*+)?\s*?{_MARKS}?(?:[:：。、】\]\n]|\.(?!\d))+"
    rf"|Q?\d{{1,3}}[.)．、]\s*{_MARKS}?(?=[A-Z][a-z]+[ ,]|[\u3400-\u9fff]))"
)
# Before a formula, these marks may be a minus sign or "greater than".
_PROSE = r"(?=\$(?!\$)|(?!Re|Im)[A-Z][a-z]+[ ,:.]|(?:A|for|if|let|prove|show|there) [\w$]|[\u3400-\u9fff])"
_QUOTE_OR_BULLET = re.compile(rf"(?m)^> ?(?:{_PROSE}|(?=\*|\$\$.))|^[-*] +{_PROSE}")
_EMPHASIS = re.compile(r"(?<![0-9A-Za-z)}*])(\*\*|__|\*(?=[A-Z][a-z]))(?=[^\s*])([^*\n]+?)(?<=\S)\1(?![0-9A-Za-z(*])")
_TAGS = re.compile(r"</?(?:center|br|div|p)\b[^<>$]*>|\\(?:begin|end)\{(?:problem|theorem|lemma|center)\}")


def without_layout(text: str) -> str:
    text = _QUOTE_OR_BULLET.sub("", _HEADING.sub(_heading, text.strip()))
    text = _TAGS.sub("\n", _EMPHASIS.sub(r"\2", text))
    text = re.sub(r"\[\[(?:[A-Za-z -]+\|)? ?([A-Za-z][A-Za-z -]{2,}?) ?\]\]", r"\1", text)
    text = re.sub(r"\bs\.t\.", " such that ", text)
    if bullet := re.search(r"(?m)^[-*+] .*\n+[-*+] ", text):
        raise unread(bullet[0].splitlines()[0])
    if label := _OPENING.match(text):
        text = text[label.end() :]
    return without_choices(text)


def _heading(found: re.Match[str]) -> str:
    title = found[1].rstrip("# ")
    if not _TITLE.fullmatch(title):
        return found[1]
    # A later title starts another problem, which shares no hypothesis with the first.
    if _HEADING.sub("", found.string[: found.start()]).strip() and not _OF_THE_CLAIM.fullmatch(title):
        raise unread(title)
    return ""


def restricting_title(text: str) -> str:
    """A title that is passed over although it names a kind of number, and the statement does not."""
    body = _HEADING.sub("", text).lower()
    for title in _HEADING.findall(text.strip()):
        if _TITLE.fullmatch(title.rstrip("# ")) and any(w.lower() not in body for w in _RESTRICTING.findall(title)):
            return str(title)
    return ""
