"""Whether a piece of a review finds fault, judged by its words, in English and Chinese.

Formulas and quotations are left out first: they are the author's words, not the referee's. A word for a fault then
counts unless its clause denies it ("no gaps") or only supposes it ("I looked for a counterexample").
"""

import re
from collections.abc import Iterator
from typing import Literal

from porism.markup.scan import mask

Kind = Literal["error", "gap", "minor"]

QUOTATION = re.compile(r'“([^“”]{4,1200})”|"([^"]{4,1200})"|「([^「」]{2,1200})」')

_NOT = r"(?:\bnot|n['’]t|\bnever|\bnowhere)(?: (?:be|been|yet|\w+ly|always|even))* "
_SHOW = r"(?:prove[dn]?|justif(?:y|ied)|establish(?:ed)?|show[n]?|explain(?:ed)?|verif(?:y|ied)|demonstrated?)"
_ERROR = re.compile(
    r"\b(?:errors?(?! terms?| bounds?| estimates?)|mistakes?|mistaken(?:ly)?|flaw(?:s|ed)?|incorrect(?:ly)?"
    r"|invalid(?:ates?)?|wrong(?:ly)?|erroneous(?:ly)?|fallac(?:y|ious)|(?<!-)circular|unsound|untrue|non.sequitur"
    r"|mis(?:calculat|appl|us|stat|count|interpret)\w+|(?<!assumption )(?:is|are|be)(?: \w+ly| in fact| also)? false"
    r"|(?:fails|breaks down) (?:for|when|at|if|in|because)|(?:divides|division|dividing) by zero|begs the question"
    r"|cannot (?:be )?(?:conclude|infer|deduce)\w*"
    r"|(?:is|gives|as|here is|provides|yields) a counter-?example|counter-?example ?:)(?!\w)"
    rf"|{_NOT}(?:follow|hold|true|correct|valid|sound|imply|conclude|allowed|permitted)\b"
    r"|错误|有误|不正确|不成立|不对(?![称应])|算错|写错|误用|谬误|循环论证|推不出|[不无][能法](?:推出|得出|得到)|[是为]假"
    r"|反例[：:是为]|[是有]一?个?反例|存在反例",
    re.IGNORECASE,
)
_GAP = re.compile(
    r"\b(?:gaps?|unjustified|unprove[dn]|unsupported|unsubstantiated|unverified|incomplete|insufficiently"
    r"|(?:cannot|unable to) (?:be )?(?:confirm|verif|justif)\w+|missing|misses the case|omits|omitted|overlook(?:s"
    r"|ed)|ignore[sd]|neglect(?:s|ed)|lacks?|lacking|hand-?wav\w+"
    r"|without (?:\w+ ){0,2}(?:proof|proving|justification|justifying|showing|checking)"
    r"|no (?:\w+ )?(?:proof|justification|argument|reason) (?:is|was|has been|for|that|of)"
    r"|(?:needs?|requires?) (?:\w+ ){0,2}(?:proof|justification|justified|proved|proven)"
    r"|(?:merely|only|simply|just) (?:asserted|asserts|assumed|assumes|claimed)|assumes what|may be zero|can vanish"
    rf"|(?:fails?|failed|forgets) to (?:\w+ly )?(?:{_SHOW}|consider|address|cover|handle|account|rule out|check))\b"
    rf"|{_NOT}(?:{_SHOW}|consider(?:ed)?|address(?:ed)?|cover(?:ed)?|handled?|treat(?:ed)?|checked|ruled? out"
    r"|rigorous|complete|exhaustive|confirm(?:ed)?)\b"
    r"|漏洞|缺口|跳步|遗漏|漏掉|忽略了|缺少|缺乏|不完整|不严[格谨密]|不充分|不足以|需要(?:补充)?(?:证明|论证)"
    r"|(?:没有?|未)(?:[经加予被能]|给出)?(?:严格)?(?:证明|论证|说明|验证|考虑|讨论|处理|排除|理由)",
    re.IGNORECASE,
)
_DENIED = re.compile(
    r"\b(?:no|nor|neither|none|nothing|not|never|cannot|without|free (?:of|from)|unable|avoids?|rules? out|(?<!for )any"
    r"|whether|would|suppose[sd]?|assum(?:e[sd]?|ing) (?:\w+ ){0,4}$|if|(?:look|search|check|test"
    r"|hunt)\w* (?:\w+ ){0,3}for"
    r"|fail(?:ed|s)? to find)\b|n['’]t\b|没有|未发现|未见|不存在|并无|无(?![法穷限理关])|不是|并非|不构成|是否|如果"
    r"|若|假设|找不到",
    re.IGNORECASE,
)
_NONE_FOLLOWS = re.compile(
    r"(?:[ /]+(?:and|or|found|gaps?|errors?))*[ *_:：—–-]*(?:none|no\b|n/a|nothing|0\b|free\b|无|没有)", re.IGNORECASE
)
_MINOR = re.compile(
    r"\b(?:minor|typos?|typographical|cosmetic|harmless|stylistic|benign|inconsequential|immaterial|routine"
    r"|(?:does|do|did) not (?:\w+ly )?(?:affect|impact|undermine|invalidate)|acceptable)\b|小问题|笔误|小瑕疵|不影响",
    re.IGNORECASE,
)
_GRAVE = re.compile(r"\b(?:critical|fatal|serious|major|fundamental|not (?:a |merely |just )*minor)\b|严重|致命", re.I)
_SENTENCE = re.compile(r"(?<=[.!?])\s+|[。！？\n]")
_CLAUSE = re.compile(
    r"[;:；：，(（]| [—–-] |—|\b(?:but|however|yet|although|though|because|since|so|hence|thus|which)\b|但"
)
_APPROVAL = re.compile(
    r"(?:(?:this|that|the|it)\b[^.,;]{0,60} (?:is|are) (?:an? |also |\w+ly )?)?(?:correct|valid|sound|rigorous|fine"
    r"|ok)\b"
    r"|(?:[此这该]一?步是?)?(?:正确|无误)",
    re.IGNORECASE,
)
_BLAME = re.compile(
    r"\b(?:step|line|case|proof|draft|author|justif\w+|error|mistake|gap)s?\b|步|证明|错误", re.IGNORECASE
)
_RESERVATION = re.compile(
    r"\b(?:but|however|yet|(?:al)?though|except|while|only|unfortunately|nevertheless|still)\b|但|然而|不过|只", re.I
)
_CLAIMED = r"statement|proposition|theorem|(?:main|original|whole) claim|(?:(?:final|claimed|stated) )?answer"
_FALSE_STATEMENT = re.compile(
    rf"(?:^|\bthe (?:(?:draft['’]s|given|stated|original|whole|main) )?|\b(?:this|that) )(?:{_CLAIMED})"
    r"(?: itself| as (?:stated|written|posed))?,? is(?: \w+ly| in fact| itself)? (?:false|wrong|incorrect|untrue"
    r"|not true)"
    r"|\bcounter-?example to the (?:statement|proposition|theorem)|\bthe statement (?:fails|does not hold)"
    r"|(?:命题|陈述|答案|(?:(?<=[原该此本])|(?<![\u3400-\u9fff]))定理)(?:本身)?是?(?:不成立|错误|错的|为假|假的|不正确)",
    re.IGNORECASE,
)
_POINTING = re.compile(r"\b(?:this|that) statement\b|(?:该|此|这一?个?)(?:陈述|命题)", re.IGNORECASE)
_UNEASE = re.compile(
    r"\b(?:fail(?:s|ed)?(?! to find)|false|wrong|incorrect|invalid|reject(?:ed)?|unconvinc\w+)\b"
    r"|[不未]予?通过|(?<!不)错",
    re.IGNORECASE,
)
_NEGATED = re.compile(r"\b(?:no|not|nor|none|nothing|never|suppos\w+|assum\w+|whether)\b|n['’]t\b|没|无|未|假设", re.I)


def own_words(text: str) -> str:
    """`text` without formulas, quotations and emphasis."""
    text = re.sub(r"(?m)^[ \t]*>.*$", "", text) or text
    return re.sub(r"[*_`]", "", QUOTATION.sub(" ", mask(text, code=False)))


def _asserted(cue: re.Pattern[str], sentence: str) -> bool:
    return any(
        not _DENIED.search(_CLAUSE.split(sentence[max(0, found.start() - 150) : found.start()])[-1])
        and not _NONE_FOLLOWS.match(sentence, found.end())
        for found in cue.finditer(sentence)
    )


def _sentences(text: str) -> Iterator[str]:
    return (" ".join(sentence.split()) for sentence in _SENTENCE.split(own_words(text)))


def _approves(sentences: list[str]) -> bool:
    """Whether a paragraph opens or closes by approving a step, with no reservation.

    What else it calls false or impossible is then part of the mathematics, as in a proof by contradiction.
    """
    if not sentences or any(map(_RESERVATION.search, sentences)):
        return False
    approvals = (_APPROVAL.match(sentence.strip(" .:")) for sentence in (sentences[0], sentences[-1]))
    faulted = any(
        _asserted(cue, sentence) for cue in (_ERROR, _GAP) for sentence in sentences if _BLAME.search(sentence)
    )
    return any(found and not _DENIED.search(found[0]) for found in approvals) and not faulted


def fault_in(text: str) -> Kind | None:
    """The worst fault that a paragraph asserts. A paragraph that calls its own point harmless is `minor`."""
    sentences = [sentence for sentence in _sentences(text) if sentence.strip(" .:")]
    if _approves(sentences):
        return None
    cues: tuple[tuple[Kind, re.Pattern[str]], ...] = (("error", _ERROR), ("gap", _GAP))
    kind = next((kind for kind, cue in cues if any(_asserted(cue, sentence) for sentence in sentences)), None)
    harmless = any(_asserted(_MINOR, s) for s in sentences) and not any(_asserted(_GRAVE, s) for s in sentences)
    return "minor" if kind and harmless else kind


def denies_statement(text: str, where: str = "") -> bool:
    """Whether a paragraph says that the claim itself is false, and not just its proof.

    Beside a place `where`, "this statement" is that place.
    """
    sentences = (sentence for sentence in _sentences(text) if not (where and _POINTING.search(sentence)))
    return any(_asserted(_FALSE_STATEMENT, sentence) for sentence in sentences)


def is_uneasy(text: str) -> bool:
    """Whether a review so much as hints at a failure. It errs towards yes, for where a mistake would pass a proof."""
    return any(
        not _NEGATED.search(_CLAUSE.split(sentence[: found.start()][-150:])[-1])
        for sentence in _sentences(text)
        for found in _UNEASE.finditer(sentence)
    )
