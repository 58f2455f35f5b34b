"""The Markdown that is being written for a LaTeX paper: open groups, lists and paragraphs."""

import re
from collections.abc import Callable
from dataclasses import dataclass

BREAK = "\ufdd6"
MAX_DEPTH = 20

_INDENT = "\ufdd7"
_SIGNS = {"``": "“", "''": "”", "`": "‘", "---": "—", "--": "–", "~": " ", "*": "\\*", "_": "\\_", "#": "\\#"}
_SIGN = re.compile("|".join(map(re.escape, _SIGNS)))
_NUMBERING = re.compile(r"\\(alph|Alph|roman|Roman|arabic)\*|(?<![A-Za-z=])([aAiI1])(?![A-Za-z])")
_STYLE_LETTERS = {"alph": "a", "Alph": "A", "roman": "i", "Roman": "I", "arabic": "1"}
_UNITS = ("", "i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix")


@dataclass
class _List:
    style: str | None
    count: int = 0


class Output:
    """Collects text. A paragraph is written as one line."""

    def __init__(self) -> None:
        self._parts: list[str] = []
        self._groups: list[tuple[int | None, int, Callable[[str], str]]] = []
        self._lists: list[_List] = []

    def write(self, markdown: str) -> None:
        self._parts.append(markdown)

    def words(self, tex: str) -> None:
        """Prose that holds no command."""
        if tex:
            self._parts.append(_SIGN.sub(lambda sign: _SIGNS[sign[0]], re.sub(r"\s+", " ", tex)))

    def paragraph(self) -> None:
        self._parts.append(BREAK + _INDENT * min(len(self._lists), MAX_DEPTH))

    def block(self, markdown: str) -> None:
        self.paragraph()
        self.write(markdown)
        self.paragraph()

    def open(self, end: int | None, finish: Callable[[str], str]) -> None:
        """Begin a group that ends at an offset of the source, or at the next `close`."""
        self._groups.append((end, len(self._parts), finish))

    def next_end(self) -> int | None:
        return self._groups[-1][0] if self._groups else None

    def close(self) -> None:
        if self._groups:
            _, start, finish = self._groups.pop()
            if len(self._groups) < MAX_DEPTH:
                self._parts[start:] = [finish("".join(self._parts[start:]))]

    def open_list(self, options: str | None) -> None:
        """Begin a list: with bullets, or numbered as the options of `enumerate` say."""
        style = None
        if options is not None:
            named = _NUMBERING.search(options if "=" not in options or "label" in options else "")
            usual = "1aiA"[min(3, sum(item.style is not None for item in self._lists[-8:]))]
            style = (named[2] or _STYLE_LETTERS[named[1]]) if named else usual
        self._lists.append(_List(style))

    def close_list(self) -> None:
        del self._lists[-1:]

    def item(self) -> str:
        """Begin an item, and return what a reference to it prints."""
        current = self._lists[-1] if self._lists else _List(None)
        current.count += 1
        number = _number(current.count, current.style) if current.style else ""
        marker = f"{number}. " if number.isdigit() else f"- ({number}) " if number else "- "
        self._parts.append(BREAK + _INDENT * min(len(self._lists) - 1, MAX_DEPTH) + marker)
        return number

    def finish(self) -> str:
        paragraphs = []
        for paragraph in "".join(self._parts).split(BREAK):
            margin = "    " * (len(paragraph) - len(paragraph.lstrip(_INDENT)))
            text = paragraph.replace(_INDENT, "").strip()
            if text:
                text = text if text.startswith("~~~~") else re.sub(r"[ \t]+", " ", text)
                paragraphs.append(margin + text.replace("\n", "\n" + margin))
        return "\n\n".join(paragraphs) + "\n"


def _number(count: int, style: str) -> str:
    if style == "1" or count > 26:
        return str(count)
    number = chr(ord("a") + count - 1) if style in "aA" else "x" * (count // 10) + _UNITS[count % 10]
    return number.upper() if style.isupper() else number


def styled(marks: str) -> Callable[[str], str]:
    """Puts emphasis marks around a text, unless it has several paragraphs."""

    def finish(text: str) -> str:
        inside = text.strip()
        return text.replace(inside, marks + inside + marks, 1) if inside and BREAK not in text else text

    return finish


def table(text: str) -> str:
    """A Markdown table from rows that end in BREAK and cells that end in a tab."""
    lines = (line for line in text.replace(_INDENT, "").split(BREAK) if line.strip())
    rows = [[" ".join(cell.split()) for cell in line.split("\t")] for line in lines]
    if not rows:
        return ""
    width = max(map(len, rows))
    rows[:1] = [rows[0] + [""] * (width - len(rows[0])), ["---"] * width]
    return BREAK + "\n".join(f"| {' | '.join(row)} |" for row in rows) + BREAK
