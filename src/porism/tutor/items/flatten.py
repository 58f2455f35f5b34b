"""Rewrites every way of marking a statement in the one way that `markup.statements` reads. Lines keep their numbers."""

import re
from dataclasses import dataclass, field

from porism.markup import frontmatter, scan
from porism.markup.document import END_OF_STATEMENT
from porism.tutor.items.labels import KINDS, NOT_STATEMENTS, Label, bare, read_label, tidy_name

_QUOTES = re.compile(r"(?:[ \t]*>)+ ?")
_RUNS_ON = re.compile(r"(?!#|\[!|```|---)\s*\S")
_ENVIRONMENT = re.compile(r"`?\\(begin|end)\{([a-z]+)\*?\}(?:\[([^\]\n]*)\])?`?")
_BOLD = re.compile(r"[ \t]*(?:[-*+] +|\d+\. +)?(?:(\*\*\*?|__|==|[*_])(?!\s)(.{1,300}?)\1|【([^】]{1,80})】)(?![*_])")
_AFTER_BOLD = re.compile(r"[ \t]*(?:[(（]((?:[^()（）]|\([^()]*\)){2,200})[)）])?[ \t]*([.:：。]?)")


@dataclass
class Flat:
    lines: list[str]
    labels: dict[int, Label] = field(default_factory=dict)
    """By the number of the line, from 1."""
    headings: list[scan.Heading] = field(default_factory=list)

    @property
    def text(self) -> str:
        return "\n".join(self.lines)

    def mark(self, line: int, label: Label, shape: str) -> None:
        self.labels[line] = label
        word = {"proof": "Proof", "remark": "Remark", "example": "Remark"}.get(label.kind, "Theorem")
        self.lines[line - 1] = shape.replace("@", word, 1)


def flatten(text: str) -> Flat:
    first = text.count("\n", 0, frontmatter.body_start(text))
    flat = Flat([""] * first + text.split("\n")[first:])
    found = [block for block in scan.blocks(text) if block.line > first]
    _unquote(flat, scan.mask(text).split("\n"))
    for block in found:
        _open_block(flat, block, text[block.start] != ">")
    flat.headings = [heading for heading in scan.headings(flat.text) if heading.line not in flat.labels]
    _read_environments(flat)
    _read_bold(flat)
    _read_headings(flat)
    return flat


def _unquote(flat: Flat, masked: list[str]) -> None:
    """A `>` that starts a line of a formula is a quotation mark only if the lines before it are quoted too."""
    quoted = False
    for number, line in enumerate(flat.lines):
        marks = _QUOTES.match(line)
        quoted = bool(marks) and (quoted or masked[number].lstrip().startswith(">"))
        if marks and quoted:
            flat.lines[number] = line[marks.end() :]


def _block_label(block: scan.Block) -> Label | None:
    typed, titled = KINDS.get(block.kind), read_label(block.title, in_block=True)
    if titled and (not typed or titled.name != bare(block.title)):
        return titled
    # The title may be a number, a name, or both.
    return _numbered(typed, bare(block.title)) if typed else None


def _numbered(kind: str, title: str) -> Label:
    number = re.match(r"\d+(?:\.\d+)*(?![\w-])", title)
    return Label(kind, number[0] if number else "", tidy_name(title[number.end() if number else 0 :]))


def _open_block(flat: Flat, block: scan.Block, fenced: bool) -> None:
    lines, last = flat.lines, min(block.end_line, len(flat.lines)) - 1
    if fenced:
        number = block.line
        while number <= last and scan.FENCE_OPTION.match(lines[number]):
            lines[number], number = "", number + 1
        if re.fullmatch(r"\s*(?:`{3,}|~{3,})\s*", lines[last]):
            lines[last] = ""
    if label := _block_label(block):
        flat.mark(block.line, label, "###### @")
    else:
        lines[block.line - 1] = ""
    # Markdown lets the text under a callout's title go without its quotation marks.
    while not block.body and not fenced and last + 1 < len(lines) and _RUNS_ON.match(lines[last + 1]):
        last += 1
    # The space keeps the mark from being read as part of a formula or a heading's word.
    lines[last] += f" {END_OF_STATEMENT}" if last >= block.line else ""
    if last < block.line and last + 1 < len(lines) and label and label.kind != "proof":
        lines[last + 1] = lines[last + 1] or END_OF_STATEMENT


def _read_environments(flat: Flat) -> None:
    """`\\begin{proof}` and the like, pasted from LaTeX or kept for a plugin."""

    def rewrite(found: re.Match[str]) -> str:
        if found[2] not in KINDS:
            return found[0]
        name = f" ({found[3]})" if found[3] else ""
        return END_OF_STATEMENT if found[1] == "end" else f"**{found[2].title()}{name}.** "

    code = scan.mask(flat.text, math=False).split("\n")
    for number, line in enumerate(flat.lines):
        if "\\" in line and (code[number].strip() or "`" in line):
            flat.lines[number] = _ENVIRONMENT.sub(rewrite, line)


def _read_bold(flat: Flat) -> None:
    for number, (line, masked) in enumerate(zip(flat.lines, scan.mask(flat.text).split("\n"), strict=True), 1):
        found = _BOLD.match(line)
        if not found or number in flat.labels or masked[: found.start(found.lastindex or 0)].isspace():
            continue
        after = _AFTER_BOLD.match(line, found.end())
        title = found[2] or found[3]
        label = read_label(title)
        if not label or not after or (label.name and found[1] in ("*", "_") and len(title) > 80):
            continue
        rest = line[after.end() :]
        # "**Zorn's lemma** is used below" is a sentence, not a label.
        if label.loose and rest.strip() and not after[2] and title[-1] not in ".:：。":
            continue
        if after[1] and (label.name or title[-1] in ".:：。"):
            rest = line[found.end() :]
        elif after[1]:
            label = label._replace(name=tidy_name(bare(after[1])))
        flat.mark(number, label._replace(loose=False), f"**@.** {rest.lstrip()}")


def _read_headings(flat: Flat) -> None:
    """A heading counts as a statement only if none is marked inside its section."""
    inner: list[scan.Heading] = []
    for place in reversed(range(len(flat.headings))):
        heading = flat.headings[place]
        end = next((h.line for h in flat.headings[place + 1 : place + 200] if h.level <= heading.level), 0)
        label = read_label(heading.title)
        section = range(heading.line + 1, end or len(flat.lines) + 1)
        if label and label.kind not in NOT_STATEMENTS:
            marked = [n for n in section if n in flat.labels and flat.labels[n].kind not in NOT_STATEMENTS]
            if marked and (label.loose or not "".join(flat.lines[heading.line : marked[0] - 1]).strip()):
                label = None
        if label:
            flat.mark(heading.line, label, f"{'#' * heading.level} @")
        else:
            flat.lines[heading.line - 1] = f"{'#' * heading.level} ·"
            inner.append(heading)
    flat.headings = inner[::-1]
