"""Takes off what is only layout: a title, a label, emphasis, bullets, and the lettering of multiple choice."""

import re

from porism.exact.formula import read_formula
from porism.exact.language import unread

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
    r"|一个|一道|平方|立方|奇数|偶数|整数|连续|恒等式|不等式|整除|求和|公式|数列|方程|余数|均值|基本|[的和差之性题]"
)
_TITLE = re.compile(rf"(?:(?:{_LABEL}|{_TOPIC})(?:['’]s)?(?![a-z])|[\d\s.:：,()（）*_–—-])*+", re.IGNORECASE)
_OPENING = re.compile(rf"\s*[【\[]?(?:{_LABEL})\s*(?:\d+(?:\.\d+)*)?\s*(?:[.:：。、】\]]+|\n)", re.IGNORECASE)
_EMPHASIS = re.compile(r"(?<![0-9A-Za-z)}*])(\*\*|__|\*(?=[A-Z][a-z]))(?=[^\s*])([^*\n]+?)(?<=\S)\1(?![0-9A-Za-z(*])")
_TAGS = re.compile(r"</?(?:center|br|div|p)\b[^<>$]*>|\\(?:begin|end)\{(?:problem|theorem|lemma|center)\}")
_CHOICE = re.compile(
    r"\(?\\(?:textbf|mathrm|text|mathbf)\s*\{\s*\(?([A-E])\)?[\s\\]*\}\)?|(?<![\w^_])\(([A-E])\)"
    r"|(?<=it is )([A-E])(?=\.?$)"
)
_SHOW = "Show that it is"


def without_layout(text: str) -> str:
    text = re.sub(r"(?m)^ {0,3}#{1,6}[ \t]+(.*)$", _heading, text.strip())
    text = re.sub(r"(?m)^> ?(?=[A-Z$*\u3400-\u9fff])|^[-*] +(?=\$|[A-Za-z]{2}|[\u3400-\u9fff])", "", text)
    text = _TAGS.sub("\n", _EMPHASIS.sub(r"\2", text))
    text = re.sub(r"\[\[(?:[a-z ]+\|)?([a-z ]{4,})\]\]", r"\1", text)
    text = re.sub(r"\bs\.t\.", " such that ", text)
    if bullet := re.search(r"(?m)^[-*+] .*\n+[-*+] ", text):
        raise unread(bullet[0].splitlines()[0])
    if label := _OPENING.match(text):
        text = text[label.end() :]
    return _without_choices(text)


def _heading(found: re.Match[str]) -> str:
    return "" if _TITLE.fullmatch(found[1].rstrip("# ")) else found[1]


def _without_choices(text: str) -> str:
    """ "… (A) 1 (B) 2 (C) 3. Show that it is (B)." becomes "… Show that it is 2." """
    question, show, answer = text.rpartition(_SHOW)
    marks = list(_CHOICE.finditer(question))
    if not show or "".join(map(_letter, marks)) not in ("ABCD", "ABCDE"):
        return text
    ends = [mark.start() for mark in marks[1:]] + [len(question)]
    options = {_letter(mark): _bare(question[mark.end() : end]) for mark, end in zip(marks, ends, strict=True)}
    for option in options.values():
        read_formula(option)
    chosen = list(_CHOICE.finditer(text, len(question)))
    values = [options.get(_letter(mark), "?") for mark in chosen]
    values += filter(None, [_bare(_CHOICE.sub("", show + answer).removeprefix(show))])
    stem = question[: marks[0].start()].rstrip()
    stem = stem[:-1] if stem.count("$") % 2 and stem.endswith("$") else stem
    return stem + "".join(f" {show} ${value}$." for value in values)


def _letter(mark: re.Match[str]) -> str:
    return mark[1] or mark[2] or mark[3]


def _bare(option: str) -> str:
    return re.sub(r"\\q?quad|\\[ ;]|[$~]", " ", option).strip().rstrip(". ")
