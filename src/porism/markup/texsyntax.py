"""The bits of TeX's syntax that every LaTeX reader and writer here needs: comments, groups and arguments."""

import re

COMMAND = re.compile(r"\\(?:[A-Za-z]+|.)", re.S)

_COMMENT = re.compile(r"\\(?:url|href)\{[^{}\n]*+\}|\\verb([^\sA-Za-z*]).{0,200}?\1|\\.|(%[^\n]*)")
_BRACKETS = re.compile(r"\\.|[{}\[\]]", re.S)
_SPACE = re.compile(r"[ \t\r]*+\n?[ \t]*+")
_ENDS_IN_WORD = re.compile(r"\\[A-Za-z]+\Z")


def strip_comments(tex: str) -> str:
    """`tex` without its `%` comments. Every line keeps its number."""
    return _COMMENT.sub(lambda m: "" if m[2] else m[0], tex) if "%" in tex else tex


def join(parts: list[str]) -> str:
    """Pieces of LaTeX as one text, in which a command never runs into the letters of the next piece."""
    joined: list[str] = []
    for part in filter(None, parts):
        if joined and part[0].isascii() and part[0].isalpha() and _ENDS_IN_WORD.search(joined[-1][-60:]):
            joined.append(" ")
        joined.append(part)
    return "".join(joined)


class Source:
    """LaTeX with its brackets paired once, so that reading an argument never searches."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.closing: dict[int, int] = {}
        braces: list[int] = []
        squares: list[list[int]] = [[]]
        for match in _BRACKETS.finditer(text):
            token, position = match[0], match.start()
            if token == "{":
                braces.append(position)
                squares.append([])
            elif token == "}" and braces:
                self.closing[braces.pop()] = position
                squares.pop()
            elif token == "[":
                squares[-1].append(position)
            elif token == "]":
                self.closing.update(dict.fromkeys(squares[-1], position))
                squares[-1].clear()

    def skip_space(self, position: int) -> int:
        """The next position that is not blank, within the paragraph."""
        match = _SPACE.match(self.text, position)
        return match.end() if match else position

    def group(self, position: int, opening: str = "{") -> tuple[str | None, int]:
        """The inside of the group that comes next and the position after it, or None and `position`."""
        start = self.skip_space(position)
        if self.text.startswith(opening, start) and start in self.closing:
            return self.text[start + 1 : self.closing[start]], self.closing[start] + 1
        return None, position

    def optional(self, position: int) -> tuple[str | None, int]:
        """Like `group`, for square brackets."""
        return self.group(position, "[")

    def argument(self, position: int) -> tuple[str, int]:
        """The next group or single token and the position after it. A missing argument is empty."""
        inside, end = self.group(position)
        if inside is not None:
            return inside, end
        start = self.skip_space(position)
        command = COMMAND.match(self.text, start)
        token = command[0] if command else self.text[start : start + 1]
        return ("", position) if token in ("", "{", "}", "$", "\n") else (token, start + len(token))
