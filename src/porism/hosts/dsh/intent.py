"""Reading the user's own words: a request to solve, a number of workers, and consent to replace a solution.

Doubt means no. A request that passes only offers the model one tool, and the model judges the intent again.
"""

import re

_FLAGS = re.IGNORECASE | re.ASCII
_NAME = r"(?<![\w./\\-])alphasolve(?![\w/\\]|[-.]\w|['’]s)|\buse\s+[*_`]*porism\b(?!\s+(?:of\b|\d+\s+(?:of|from|in)\b))"
_QUOTED = re.compile(
    r"```.*?(?:```|\Z)|^[ \t]*>[^\n]*|\"[^\"\n]*\"|“[^“”\n]*”|「[^「」\n]*」", re.DOTALL | re.MULTILINE
)
_SENTENCE_END = re.compile(r"(?<=[.!?])\s+|(?<=[。！？])|\n+")
_CLAUSE_END = re.compile(r"[,;:，；：]|\b(?:but|so|and|then|please)\b|但|请|所以", _FLAGS)
_NEGATION = re.compile(
    r"\b(?:not|no|never|without|avoid|stop|skip|cancel|disable|neither|nor|cannot|dont|instead\s+of|rather\s+than)\b"
    r"|n['’]t\b|不[要用必需许准想能得可使]|(?<![分特区])别|勿|无需|无须|禁止|停止|停用|取消",
    _FLAGS,
)
_REFUSED_AFTER = re.compile(
    r"^\W*(?:(?:should|must|need|is|may)\s*(?:not|n['’]t|never)\b|isn['’]t\b|就?不[要用必需]|就?别)", _FLAGS
)
_DISCUSSION = re.compile(
    r"^\W*(?:what|why|how|when|where|who|which|does|did|is|was|are|has|should|suppose|imagine"
    r"|(?:can|could|will|would|do)(?!\s+(?:you|we)\b|\s+(?:use|run)\b))\b"
    r"|\b(?:explain|describe|compare|summari[sz]e|translate|discuss|tell\s+me|wonder\w*|heard|read|documentation|docs"
    r"|install|used|tried|how\s+(?:to|do|does|can|would)|what\s+(?:is|does|would|happens))\b"
    r"|什么|怎[么样]|如何|为何|介绍|解释|比较|讨论|翻译|听说|安装|用过",
    _FLAGS,
)
_DISCUSSION_AFTER = re.compile(
    r"^\W*(?:(?:is|was|has|can|could|does|did|seems|looks|uses|solves|solved|proved|failed)\b"
    r"|是|的|能|可以|会|怎[么样]|如何|为什么|有什么)",
    _FLAGS,
)
_ASKS = re.compile(
    r"\b(?:solve|prove|disprove|use|using|run|start|launch|activate|continue|resume|tackle|attack|try|settle"
    r"|work\s+on|let|invoke|call|ask|apply|have|want)\b|problem\.md|(?<![了理讲])解|证明|用|让|运行|启动|继续",
    _FLAGS,
)
_WORDS = ("one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")
_NUMBERS = {word: number for words in (_WORDS, "一二三四五六七八九十") for number, word in enumerate(words, 1)}
_NUMBERS |= {"single": 1, "两": 2}
_NUMBER = rf"(?<![\w.十百])(\d{{1,6}}|{'|'.join(_NUMBERS)})(?![\d十百])"
_CAPACITY = re.compile(
    rf"{_NUMBER}[\s个名]*(?:(?:parallel|concurrent|并行|并发)\s*)?(?:workers?\b|工作[者进线])"
    rf"|(?:\b(?:capacity|workers|concurrency)|并发数?|并行数?|容量)(?:[\s:=：为是]|\b(?:of|to)\b|设为){{0,4}}{_NUMBER}",
    _FLAGS,
)
_LIMIT = re.compile(
    r"\W*(?:please\s+|请)?(?:(?:at\s+most|up\s+to|no\s+more|max\w*|use|with|only|limit|set|continue|capacity|workers"
    r"|concurrency)\b|\w+\s+workers?\W*$|最多|至多|使?用|只|并[发行]|容量|继续)",
    _FLAGS,
)
_REPLACE = re.compile(
    r"\b(?:overwrite|overwriting|replace|replacing)\s+(?:(?:the|my|any|old|existing|current)\s+){0,3}`?solution"
    r"|(?:覆盖|替换)(?:[掉现原已有旧的\s`]){0,6}(?:solution|解答)",
    _FLAGS,
)
_ASK_FIRST = re.compile(r"\b(?:ask|before|unless|if\s+I|refuse|forbid\w*)\b|先问|不", _FLAGS)
_YES = re.compile(
    r"(?:\W|\b(?:yes|yeah|yep|y|ok|okay|sure|fine|please|go\s+ahead|do\s+it|proceed|continue|confirm(?:ed)?|i\s+agree"
    r"|overwrite|replace|back\s+it\s+up|it|and|thanks)\b)+",
    re.IGNORECASE,
)
_YES_WORD = re.compile(
    r"\b(?:yes|yeah|yep|y|ok|okay|sure|fine|go|do|proceed|confirm\w*|agree|overwrite|replace)\b", _FLAGS
)
_CHINESE_YES = re.compile("是的?|好的?|可以|同意|确认|确定|(?:备份[并后]?)?(?:覆盖|替换)[它吧]?|行")
# No real request names the solver this late, and reading a pasted book would be slow.
_READ = 200_000
_NEAR = 300


def _sentences(message: str) -> list[str]:
    def unquote(found: re.Match[str]) -> str:
        return found[0][1:-1] if found[0][1:-1].lower() == "alphasolve" else " "

    return _SENTENCE_END.split(_QUOTED.sub(unquote, message[:_READ]))


def _negated(before: str) -> bool:
    before = re.sub(r"\bwhy\s+not\b|\b(?:do\s+not|don['’]t)\s+(?:forget|hesitate)\b", "", before[-_NEAR:], flags=_FLAGS)
    # "Do not, on any account, use it": an aside between commas hides nothing.
    before = re.sub(r"(?<=not|n't|ver),[^,]*,", " ", before, flags=_FLAGS)
    return bool(_NEGATION.search(_CLAUSE_END.split(before)[-1]))


def _mentions(message: str) -> list[tuple[str, str, str]]:
    """Each naming of the solver, with what stands before and after it in its sentence."""
    return [
        (sentence[max(0, found.start() - _NEAR) : found.start()], found[0], sentence[found.end() : found.end() + _NEAR])
        for sentence in _sentences(message)
        for found in re.finditer(_NAME, sentence, _FLAGS)
    ]


def declines(message: str) -> bool:
    """Whether the user says not to use the solver."""
    return any(_negated(before) or _REFUSED_AFTER.search(after) for before, _, after in _mentions(message))


def asks_to_solve(message: str) -> bool:
    return not declines(message) and any(_asks(*mention) for mention in _mentions(message))


def _asks(before: str, name: str, after: str) -> bool:
    clause = _CLAUSE_END.split(re.sub(r"\bwhy\s+not\b", "", before, flags=_FLAGS))[-1]
    if _DISCUSSION.search(clause) or (_DISCUSSION_AFTER.search(after) and not _ASKS.search(clause)):
        return False
    return bool(_ASKS.search(f"{before}{name}{after}"))


def capacity(message: str) -> int | None:
    """The number of workers, from a sentence that names the solver or sets a limit. A problem may have workers too."""
    for sentence in _sentences(message):
        if (re.search(_NAME, sentence, _FLAGS) or _LIMIT.match(sentence)) and (found := _CAPACITY.search(sentence)):
            number = (found[1] or found[2]).lower()
            return _NUMBERS.get(number) or int(number)
    return None


def allows_replacing(message: str, *, asked: bool = False) -> bool:
    """Whether the user lets `solution.md` be replaced. If they were just `asked`, a plain yes is enough."""
    leads = [
        sentence[max(0, found.start() - _NEAR) : found.start()]
        for sentence in _sentences(message)
        for found in _REPLACE.finditer(sentence)
    ]
    said = [not (_negated(lead) or _DISCUSSION.search(lead) or _ASK_FIRST.search(lead)) for lead in leads]
    if said or not asked or len(message) > 200 or re.search("[?？]", message):
        return bool(said) and all(said)
    answer = _CHINESE_YES.sub(" yes ", message).replace("请", " ")
    return bool(_YES.fullmatch(answer) and _YES_WORD.search(answer))
