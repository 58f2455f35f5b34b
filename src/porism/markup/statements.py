"""Finds the theorem-like statements of a paper or note, in English and Chinese."""

import re
from dataclasses import dataclass

from porism.markup import frontmatter
from porism.markup.document import END_OF_STATEMENT
from porism.markup.scan import LineCounter, blocks, mask

_KINDS = {
    kind: kind for kind in ("theorem", "lemma", "proposition", "corollary", "claim", "fact", "conjecture", "definition")
}
_KINDS |= {"定理": "theorem", "引理": "lemma", "命题": "proposition", "命題": "proposition", "推论": "corollary"}
_KINDS |= {"推論": "corollary", "断言": "claim", "猜想": "conjecture", "定义": "definition", "定義": "definition"}
_PROOFS = "proof|证明|證明|证"
_OTHERS = "remark|example|exercise|problem|question|notation|abstract|references|注记|注|例|习题"
_NUMBER = r"(?:[A-Z]\.?)?[0-9]{1,4}(?:[.-][0-9]{1,4}){0,4}[a-z']?|[A-Z]{1,4}(?![A-Za-z])|[一二三四五六七八九十]{1,3}"
_LABEL = re.compile(
    r"^(?P<lead>[ \t]{0,12}(?:#{1,6}[ \t]+)?)(?P<marks>[*_]{0,3})"
    rf"(?P<label>(?:(?:Main|Key) |主)?(?P<word>(?i:{'|'.join(_KINDS)}|{_PROOFS}|{_OTHERS}))(?![A-Za-z])"
    rf"(?:[ \t]?(?P<number>{_NUMBER}))?)",
    re.M,
)
_TITLE = re.compile(r"[ \t]*[(（\[]((?:[^()（）\[\]\n]|\([^()\n]*+\)|\[[^\[\]\n]*+\]){1,300}+)[)）\]]")
_STOP = re.compile(r"[ \t]*[.:：。．—–-]")
_BOUNDARY = re.compile(
    r"^(?:#{1,6}[ \t]|[ \t]*+(?:---+|\*\*\*+)[ \t\r]*$|[ \t>]*+(?:```|~~~)[ \t]*ad-|>[ \t]*\[!)", re.M
)
_MID_SENTENCE = re.compile(r"(?:.{40}[a-z,]|\b(?:by|from|of|in|see|and))\n\Z")
_PARAGRAPH = re.compile(r"\n[ \t\r]*+\n\s*+")
_GOES_ON = re.compile(
    r"\$\$|\\\[|\\begin|[-*+] |\(?\w{1,4}[.)] |[a-z]|Then\b|Moreover|Furthermore|In particular|In addition|Here\b"
    r"|Conversely|则|那么|其中|并且|特别地|此外|（"
)


@dataclass(frozen=True)
class Theorem:
    """A statement. `kind` is an English word in lower case, `label` is as printed ("Lemma 2.1", "定理 3").

    `title` is the name in brackets, if any. Conjectures and definitions are found too: check `kind` before citing.
    """

    kind: str
    label: str
    title: str
    statement: str
    line: int


@dataclass(frozen=True)
class _Label:
    word: str
    label: str
    title: str
    start: int
    end: int
    heading: bool


def theorems(markdown: str) -> list[Theorem]:
    """The statements under bold, plain or heading labels, and in callouts and `ad-*` fences, in order."""
    found, prose = _in_blocks(markdown)
    labels = _labels(markdown, prose)
    lines = LineCounter(markdown)
    for label, following in zip(labels, [*labels[1:], None], strict=False):
        if label.word not in _KINDS:
            continue
        end = following.start if following else len(markdown)
        boundary = _BOUNDARY.search(prose, label.end, end)
        if (marked := markdown.find(END_OF_STATEMENT, label.end, end)) >= 0:
            statement = markdown[label.end : marked]
        else:
            statement = markdown[label.end : boundary.start() if boundary else end]
            proved = following and not boundary and re.fullmatch(_PROOFS, following.word)
            statement = statement if label.heading or proved else _first_paragraphs(statement.strip())
        if statement := re.sub(r"<!-- page [0-9]+ -->\s*", "", statement).strip():
            found.append(Theorem(_KINDS[label.word], label.label, label.title, statement, lines.at(label.start)))
    return sorted(found, key=lambda theorem: theorem.line)


def starts_statement(line: str) -> bool:
    """Whether a line of plain text opens with the label of a statement, a proof or a remark."""
    match = _LABEL.match(line)
    return bool(match and _read_label(line, match))


def _in_blocks(markdown: str) -> tuple[list[Theorem], str]:
    """The statements in blocks, and the masked text in which those blocks hold no further labels."""
    parts: list[str] = []
    found, prose, kept = [], mask(markdown), 0
    for block in blocks(markdown):
        heading = f"# {block.title}"
        match = _LABEL.match(heading)
        label = _read_label(heading, match) if match else None
        word = label.word if label else block.kind
        if word in _KINDS and block.start >= kept:
            title = label.title if label else block.title
            proof = next(
                (item for item in _labels(block.body, mask(block.body)) if re.fullmatch(_PROOFS, item.word)), None
            )
            if statement := block.body[: proof.start if proof else None].strip() or title:
                found.append(
                    Theorem(_KINDS[word], label.label if label else word.title(), title, statement, block.line)
                )
            parts += (prose[kept : block.start], "#" + " " * (block.end - block.start - 1))
            kept = block.end
    return found, "".join(parts) + prose[kept:]


def _labels(markdown: str, prose: str) -> list[_Label]:
    matches = _LABEL.finditer(prose, frontmatter.body_start(markdown))
    return [label for match in matches if not markdown[match.start() : match.end("lead")].strip(" \t#")
            if (label := _read_label(markdown, match))]  # fmt: skip


def _read_label(text: str, match: re.Match[str]) -> _Label | None:
    word, marks, heading = match["word"].lower(), match["marks"], "#" in match["lead"]
    line_end = text.find("\n", match.end())
    line_end = len(text) if line_end < 0 else line_end
    position, title, stopped = match.end(), "", False
    if heading or marks:
        close = line_end if heading else text.find(marks[::-1], position, line_end)
        if close < 0:
            return None
        rest = text[position:close].strip(" \t\r*_.:：。—–-")
        bracketed = _TITLE.fullmatch(rest)
        # "Theorem proving" and "定理的应用" are topics, not labels.
        if rest and not bracketed and not match["number"] and not _STOP.match(text, position) and word in _KINDS:
            return None
        title, position, stopped = bracketed[1] if bracketed else rest, close + (0 if heading else len(marks)), True
    # Brackets after a full stop belong to the statement: "**Lemma.** (a) …".
    if (
        not heading
        and not title
        and not text[max(0, position - 4) : position].rstrip("*_").endswith((".", ":", "。", "："))
    ):
        named = _TITLE.match(text, position)
        if named and (len(named[1]) > 3 or not named[1].isascii()):
            title, position = named[1], named.end()
    if not heading and (stop := _STOP.match(text, position, line_end)) and stop[0][-1] != "-":
        position, stopped = stop.end(), True
    # A plain label needs its full stop, or else "Lemma 2 shows that" would be one. Chinese print leaves a space.
    spaced = not word.isascii() and (title or text[position : position + 1] in (" ", "\u3000"))
    if not stopped and not spaced and not (word == "proof" and text.startswith(" of ", position)):
        return None
    # "… follows from" may wrap just before "Lemma 2."
    wrapped = _MID_SENTENCE.search(text, max(0, match.start() - 42), match.start())
    if not marks and not heading and (match["word"][0].islower() or wrapped):
        return None
    return _Label(word, match["label"], title.strip(), match.start(), position, heading)


def _first_paragraphs(text: str) -> str:
    """A statement with no visible end: its first paragraph, and those that plainly continue it."""
    for gap in _PARAGRAPH.finditer(text):
        finished = text[max(0, gap.start() - 12) : gap.start()].rstrip("$*_\\] \r\n").endswith((".", "。", "．"))
        if finished and not _GOES_ON.match(text, gap.end()):
            return text[: gap.start()]
    return text
