"""What the title of a callout, a heading or a bold label says: the kind of statement, and its name."""

import re
from typing import NamedTuple

from porism.markup.scan import mask

_WORDS = {
    "definition": "definition defn def dfn 定义 定義",
    "theorem": "theorem thm statement 定理",
    "lemma": "lemma lem 引理",
    "proposition": "proposition prop prp claim clm fact property 命题 命題 性质 性質 断言",
    "corollary": "corollary cor 推论 推論",
    "axiom": "axiom axm postulate 公理 公设",
    "proof": "proof pf 证明 證明 证",
    "remark": "remark rmk rem 注记 注",
    "example": "example exm ex exercise exr problem question solution conjecture 例题 例 习题 猜想",
}
KINDS = {word: kind for kind, words in _WORDS.items() for word in words.split()}
NOT_STATEMENTS = ("proof", "remark", "example")
_ANY = "|".join(sorted(KINDS, key=len, reverse=True))
_NUMBER = (
    r"(?:[A-Z]\.?)?\d{1,4}(?:[.．-]\d{1,4}){0,4}[a-z']?(?![A-Za-z])|[IVX]{1,4}\b"
    r"|[一二三四五六七八九十]{1,3}(?![\u4e00-\u9fff])"
)
_SECTION = re.compile(r"(?:§ ?)?\d+(?:\.\d+)*[.、)]?\s*|[一二三四五六七八九十]+、")
_LEADING = re.compile(
    rf"(?:(?:Main|Key|Formal) |主)?(?i:({_ANY}))(?![A-Za-z])(?i: schema)?\.?\s*({_NUMBER})?(.*)", re.S
)
_TRAILING = re.compile(
    r"(?i)(?:\b(theorem|lemma|axiom|definition)|(?<=..)(定理|引理|公理)|的(定义))(?:\s*[(（].*[)）])?$"
)
_BRACKETED = re.compile(r"[(（\[【](.*)[)）\]】]")
_QUALIFIER = re.compile(r"(?i)informal(?:ly)?|formal|continued|optional|important|sketch|重要|重点|续")
_LONGEST_TITLE = 2_000
_EDGES = " \t.:：。．—–-、"
_NAMING = re.compile(
    r"(?i)\b(?:theorems?|lemma|inequalit(?:y|ies)|test|criterion|laws?|rule|formula|principle|paradox|algorithm|axiom"
    r"|identity|\w+satz)(?:$| (?:of|for|in|on|schema)\b| ?\()"
    r"|(?:定理|引理|公理|不等式|恒等式|公式|法则|准则|原理|定律|判别法|算法)(?:$|\s*[(（])"
)
_CLAIMING = re.compile(
    r"(?i)\b(?:is|are|has|have|iff?|impl(?:ies|y)|equals?|exists?|every|all|any|no|not|can(?:not)?|must|do(?:es)?"
    r"|forms?(?= an?\b)|preserves?|commutes?"
    r"|converges?|diverges?|coincides?|contains?|divides?|admits?|induces?|agrees?|attains?|holds?)\b"
    r"|[=<>≤≥≅⇒⇔→⟹⟺]|\\(?:[lg]eq?|cong|iff|implies|subset|[Rr]ightarrow|Leftrightarrow)(?![A-Za-z])"
    r"|是|必(?!要)|都|一定|当且仅当|等于|等价于|蕴含|(?<![法准原])则|皆|整除(?!性)"
)


class Label(NamedTuple):
    kind: str
    """A kind of statement, or one of `NOT_STATEMENTS`."""
    number: str = ""
    name: str = ""
    loose: bool = False
    """The title only ends like a theorem's name, so it may as well head a whole section."""
    slug: bool = False
    """`name` is keywords after the kind, as in "lemma closed image", and may well be the claim."""


def bare(title: str) -> str:
    """A title without emphasis, HTML or leading ornaments. Formulas stay as they are."""
    title = title[:_LONGEST_TITLE]
    hidden = mask(title)
    for found in reversed(list(re.finditer(r"\*+|==|(?<![^\W_])_+|_+(?![^\W_])|</?[a-z]+\b[^<>]*>", hidden))):
        title = title[: found.start()] + title[found.end() :]
    return re.sub(r"^[^\w$\\(（\[§]+", "", re.sub(r"^【([^】]*)】", r"\1 ", title.strip())).strip()


def read_label(title: str, *, in_block: bool = False) -> Label | None:
    """The label that `title` is, if any. A block's title is read more freely than a heading, which may be a topic."""
    text = bare(title)
    if section := _SECTION.match(text):
        text = text[section.end() :]
    if found := _LEADING.fullmatch(text):
        kind, number, rest = KINDS[found[1].lower()], found[2] or "", found[3]
        name = tidy_name(rest)
        glued = not number and text[found.end(1) :][:1].isalpha()
        if kind == "proof" and not (glued and found[1] == "证"):
            return Label(kind, number, name)
        if not number and re.fullmatch(r"[a-z]+(?:[-_][^\s_-]+)+", text):
            return Label(kind, "", re.sub("[-_]", " ", name).strip(), slug=True)
        if number or not name or rest.lstrip()[:1] in "(（[【:：—–-" or text[found.end(1)] == ".":
            return Label(kind, number, name)
        if kind in ("definition", "axiom") and name.lower().startswith("of "):
            return Label(kind, "", text if kind == "axiom" else re.sub(r"(?i)^of (?:an? |the )?", "", name))
        if not glued and is_name(text):
            return Label(kind, "", text.strip(_EDGES), loose=not in_block)
        if not glued and not re.match(r"(?i)(?:of|and|proving|list|index)\b", name):
            slug = text[0].isascii() and text[0].islower()
            bracketed = re.search(r"\((.+)\)$", name) if slug else None
            return Label(kind, "", bracketed[1]) if bracketed else Label(kind, "", name, slug=slug)
    text = text.strip(_EDGES)
    if found := _TRAILING.search(text):
        kind = KINDS[found[found.lastindex or 0].lower()]
        name = text[: found.start()].strip(_EDGES) if kind == "definition" else text
        return Label(kind, "", name, loose=not in_block)
    return Label("theorem", "", text) if in_block and is_name(text) else None


def tidy_name(text: str) -> str:
    name = text.strip(_EDGES)
    if (inner := _BRACKETED.fullmatch(name)) and not name.startswith("[[") and not re.match(r"[^(（]*[)）]", inner[1]):
        name = inner[1].strip(_EDGES)
    return "" if _QUALIFIER.fullmatch(name) else name


def is_claim(title: str) -> bool:
    """Whether a title says what is true, and so would give the answer away."""
    return bool(_CLAIMING.search(title))


def is_name(title: str) -> bool:
    """Whether a title is a name that one could be asked to state, like "Rolle's theorem"."""
    return len(title) < 100 and bool(_NAMING.search(title, 1) or title.startswith("Axiom ")) and not is_claim(title)
