"""Rewrites a formula as people and models type it into strict LaTeX that both TeX and math-core accept.

The formula is parsed and written again from `vocabulary`, so no other command survives. Its depth is bounded, which
matters: math-core overflows the stack, and ends the process, on a formula nested a few hundred deep.
"""

import re
from collections.abc import Callable
from dataclasses import dataclass, field

from porism.markup import vocabulary as known
from porism.markup.alignments import Row, environment, lines
from porism.markup.macros import expand, take_macros
from porism.markup.texsyntax import Source, join, strip_comments

MAX_LENGTH = 50_000
MAX_DEPTH = 40

_TOKEN = re.compile(r"\s*+(\\[A-Za-z]+|\\.|.|\Z)", re.S)
_TEXT_TOKEN = re.compile(r"\$((?:[^$\\]|\\.)*+)\$|\\\((.*?)\\\)|\\[A-Za-z]+|\\.|[^\\${}]+|.", re.S)
_LENGTH = re.compile(r"\s*([-+]?(?:[0-9]{1,3}\.?[0-9]{0,4}|\.[0-9]{1,4}))\s*(em|ex|pt|mu|mm|cm|in|px)")
_EMS = {"em": 1, "ex": 0.43, "pt": 0.1, "mu": 1 / 18, "mm": 0.285, "cm": 2.85, "in": 7.2, "px": 0.075}
_SIZED = re.compile(r"\\[Bb]igg?[lrm]?")
_WORD = re.compile(r"(?:\\(?:mathrm|text)\{)?((?:[A-Za-z0-9-]|\\,)+)\}?")
_ENDS_CELL = ("", "}", "&", "\\\\", "\\end", "\\right")
_INFIX = {"over": "\\frac", "choose": "\\binom", "atop": "\\genfrac{}{}{0pt}{}"}
_INFIX |= {"brace": "\\genfrac\\{\\}{0pt}{}", "brack": "\\genfrac[]{0pt}{}"}
_PLAIN = {"*": "\\ast", "#": "\\#", "%": "\\%", '"': "{''}", "~": "\\ ", "\\>": "\\:", "\\-": "", "\\/": "", "\\": ""}
_PLAIN |= {f"\\{char}": f"\\{char}" for char in "{}|,;:!#%&_$"}
_DELIMITERS = {name: name for name in (*"()[]|/.", "\\{", "\\}", "\\|", *(f"\\{name}" for name in known.DELIMITERS))}
_DELIMITERS |= {"<": "\\langle", ">": "\\rangle", "\\mid": "|", "⟨": "\\langle", "⟩": "\\rangle"}
_SYMBOLS = frozenset(known.SYMBOLS)


class Unreadable(Exception):
    """A formula is too malformed, deep or long to typeset."""


@dataclass(frozen=True)
class Dialect:
    """What differs between the typesetters: how plain text is escaped, and how `\\ref` is written inside `\\text`."""

    escape: Callable[[str], str]
    reference: Callable[[str], str]


@dataclass
class Formula:
    """Strict LaTeX, the strict LaTeX of its tag (or nothing), and the unknown commands that were set as words."""

    tex: str = ""
    tag: str = ""
    unknown: set[str] = field(default_factory=set)


def tidy(tex: str, dialect: Dialect) -> Formula:
    """Strict LaTeX for `tex`, whose private macros are already expanded. Raises Unreadable."""
    if len(tex) > MAX_LENGTH:
        raise Unreadable
    if "\n" in tex:
        tex = strip_comments(re.sub(r"(?<=[0-9])%", r"\\%", tex))
    own, tex = take_macros(tex)
    formula = Formula()
    parser = _Parser(expand(expand(tex, own), known.synonyms()), dialect, formula, 0)
    formula.tex = parser.whole()
    formula.tag = "\\ ".join(parser.tags)
    return formula


class _Parser:
    def __init__(self, tex: str, dialect: Dialect, formula: Formula, depth: int) -> None:
        self.source, self.dialect, self.formula, self.depth = Source(tex), dialect, formula, depth
        self.position = 0
        self.tags: list[str] = []

    def whole(self) -> str:
        result = lines(self.rows())
        self.expect("")
        return result

    def inner(self, tex: str) -> str:
        return _Parser(tex, self.dialect, self.formula, self.depth + 1).whole()

    def peek(self) -> str:
        match = _TOKEN.match(self.source.text, self.position)
        return match[1] if match else ""

    def take(self) -> str:
        match = _TOKEN.match(self.source.text, self.position)
        self.position = match.end() if match else self.position
        return match[1] if match else ""

    def accept(self, token: str) -> bool:
        return self.peek() == token and bool(self.take())

    def expect(self, token: str) -> None:
        if self.take() != token:
            raise Unreadable

    def raw(self) -> str:
        value, self.position = self.source.argument(self.position)
        return value

    def option(self) -> str | None:
        value, self.position = self.source.optional(self.position)
        return value

    def rows(self) -> list[Row]:
        outer, self.tags = self.tags, []
        rows = [Row()]
        while True:
            while self.accept("\\hline") or self.accept("\\hdashline"):
                rows[-1].ruled = True
            cell = self.cell()
            # Its \left stands on an earlier line.
            for _ in range(4):
                if not self.accept("\\right"):
                    break
                cell = join([self.scripts(join(["\\left.", cell, "\\right", self.delimiter() or "."])), self.cell()])
            rows[-1].cells.append(cell)
            if self.accept("&"):
                continue
            if not self.accept("\\\\"):
                break
            gap, end = self.source.optional(self.position)
            self.position = end if gap and _LENGTH.match(gap) else self.position
            rows[-1].tag, self.tags = "\\ ".join(self.tags), []
            rows.append(Row())
        if len(rows) > 1:
            rows[-1].tag, self.tags = "\\ ".join(self.tags), []
        self.tags = outer + self.tags
        return rows

    def cell(self, fenced: bool = False) -> str:
        depth = self.depth
        result = self.atoms(fenced)
        self.depth = depth
        return result

    def atoms(self, fenced: bool) -> str:
        parts: list[str] = []
        while (token := self.peek()) not in _ENDS_CELL:
            if token[1:] in _INFIX:
                self.take()
                numerator = join(parts).replace("\\middle", "\\big")
                return f"{_INFIX[token[1:]]}{{{numerator}}}{{{self.deeper(self.cell)}}}"
            if self.accept("\\middle"):
                parts.append(("\\middle" if fenced else "\\big") + (self.delimiter() or "."))
            else:
                parts.append(self.scripts("{}" if token in ("^", "_", "'") else self.deeper(self.atom)))
        return join(parts)

    def deeper(self, read: Callable[[], str]) -> str:
        self.depth += 1
        if self.depth > MAX_DEPTH:
            raise Unreadable
        result = read()
        self.depth -= 1
        return result

    def scripts(self, base: str) -> str:
        marks: dict[str, str] = {}
        while (token := self.peek()) in ("^", "_", "'", "\\limits", "\\nolimits"):
            if (token in marks and token != "'") or (token == "'" and "^" in marks):
                break
            self.take()
            if token == "'":
                marks[token] = marks.get(token, "") + token
            elif token in "^_":
                self.accept("\\limits")
                marks[token] = f"{token}{{{self.argument()}}}"
            elif base[1:] in known.OPERATORS:
                base += token
            elif token == "\\limits" and base.startswith("\\operatorname{"):
                base = base.replace("{", "*{", 1)
        if marks and (not base or base.endswith("style") or base.startswith(("\\bmod", "\\pmod", "\\mod", "\\pod"))):
            base += "{}"
        return base + "".join(marks.get(mark, "") for mark in "_'^")

    def argument(self) -> str:
        if self.peek() in (*_ENDS_CELL, "^", "_"):
            raise Unreadable
        if self.accept("'"):
            return "\\prime"
        braced = self.peek() == "{"
        result = self.deeper(self.atom)
        return result[1:-1] if braced else result

    def delimiter(self) -> str | None:
        return _DELIMITERS[self.take()] if self.peek() in _DELIMITERS else None

    def atom(self) -> str:
        token = self.take()
        if token == "{":
            inside = lines(self.rows())
            self.expect("}")
            return f"{{{inside}}}"
        if token in _PLAIN:
            return _PLAIN[token]
        if token == "$":
            raise Unreadable
        # math-core nests all that follows a change of style.
        self.depth += token.endswith("style")
        if token[0] != "\\":
            return self.character(token)
        if token[1].isspace():
            return "\\ "
        if _SIZED.fullmatch(token):
            delimiter = self.delimiter()
            return token + delimiter if delimiter else ""
        return token if token[1:] in _SYMBOLS else self.command(token[1:])

    def character(self, char: str) -> str:
        if char.isascii():
            return char if char.isprintable() else ""
        tex = known.formula_for(char)
        if not tex:
            return f"\\text{{{self.dialect.escape(char)}}}"
        # A character such as ² is a script already, and may be given another.
        return f"{{{self.inner(tex)}}}" if tex[0] in "{'" else self.inner(tex)

    def command(self, name: str) -> str:
        if name in known.ARGUMENTS:
            return f"\\{name}" + "".join(f"{{{self.argument()}}}" for _ in range(known.ARGUMENTS[name]))
        if name in known.WITH_OPTION:
            option = self.option()
            return f"\\{name}" + (f"[{{{self.inner(option)}}}]" if option else "") + f"{{{self.argument()}}}"
        if name in known.TEXT_STYLES:
            return f"{{{self.text(self.raw(), known.TEXT_STYLES[name])}}}"
        if name in known.SWITCHES:
            return f"\\{known.SWITCHES[name]}{{{self.cell()}}}"
        match name:
            case "left":
                opening, inside = self.delimiter() or ".", self.cell(fenced=True)
                closing = (self.accept("\\right") and self.delimiter()) or "."
                return join(["\\left", opening, inside, "\\right", closing])
            case "begin":
                return self.environment(self.raw().strip())
            case "operatorname" | "mathop":
                star = "*" if self.accept("*") or name == "mathop" else ""
                inside = self.argument()
                if word := _WORD.fullmatch(inside.removeprefix("{").removesuffix("}")):
                    return f"\\operatorname{star}{{{word[1]}}}"
                return f"\\mathop{{{inside}}}" if name == "mathop" else f"\\mathop{{\\mathrm{{{inside}}}}}"
            case "limits" | "nolimits" | "hline":
                return ""
            case "not":
                return join(["\\not", self.argument()])
            case "tag":
                bare = self.accept("*")
                self.tags.append(self.text(self.raw() if bare else f"({self.raw()})", "text"))
                return ""
            case "color":
                self.option()
                colour, inside = self.raw(), self.cell()
                return f"{{\\color{{{colour}}}{inside}}}" if colour in known.COLOURS else f"{{{inside}}}"
            case "hspace" | "mspace" | "kern" | "mkern" | "hskip" | "mskip":
                return self.space()
            case "ref" | "eqref":
                return f"\\text{{{self.dialect.reference(self.raw())}}}"
            case "genfrac":
                left, right, rule, _ = (self.raw().strip() for _ in range(4))
                fraction = _INFIX["atop" if rule.startswith("0") else "over"]
                fraction += f"{{{self.argument()}}}{{{self.argument()}}}"
                return join(["\\left", _DELIMITERS.get(left, "."), fraction, "\\right", _DELIMITERS.get(right, ".")])
        return self.unknown(name)

    def unknown(self, name: str) -> str:
        if name in known.ACCENTS and not name.isalpha():
            return f"\\text{{{self.dialect.escape(known.accented(name, self.raw()))}}}"
        if char := known.LETTERS.get(name) if len(name) > 1 or name in "SP" else None:
            return f"\\text{{{self.dialect.escape(char)}}}"
        if not (name.isascii() and name.isalpha()) or name.startswith("xy"):
            raise Unreadable
        if char := known.character_of(name):
            return self.character(char)
        self.formula.unknown.add(name)
        # Its arguments stay apart, since `\legendre{a}{p}` must not read as a product.
        arguments = []
        while self.source.text.startswith("{", self.position):
            arguments.append(self.argument())
        return f"\\operatorname{{{name}}}" + (f"({','.join(arguments)})" if any(arguments) else "")

    def space(self) -> str:
        self.accept("*")
        if self.peek() == "{":
            length = _LENGTH.match(self.raw())
        elif length := _LENGTH.match(self.source.text, self.position):
            self.position = length.end()
        return f"\\hspace{{{max(-2, min(20, float(length[1]) * _EMS[length[2]])):.2f}em}}" if length else "\\ "

    def environment(self, name: str) -> str:
        kind = name.removesuffix("*")
        if kind.endswith(("ed", "edat", "array")) and self.source.optional(self.position)[0] in ("t", "b", "c"):
            self.option()
        if name.endswith("matrix*"):
            self.option()
        columns = self.raw() if kind in ("array", "darray", "subarray", "tabular", "alignat", "alignedat") else ""
        rows = self.rows()
        self.expect("\\end")
        if self.raw().strip() != name or (result := environment(kind, columns, rows)) is None:
            raise Unreadable
        return result

    def text(self, content: str, style: str) -> str:
        """Text becomes a row of flat `\\text` pieces and the formulas between them."""
        if self.depth > MAX_DEPTH:
            raise Unreadable
        reader = _Parser(content, self.dialect, self.formula, self.depth + 1)
        parts: list[str] = []
        words = ""
        while match := _TEXT_TOKEN.match(content, reader.position):
            token, name, piece = match[0], match[0][1:], ""
            reader.position = match.end()
            if match.lastindex:
                piece = f"{{{reader.inner(match[match.lastindex])}}}"
            elif token[0] != "\\":
                words += "" if token in ("{", "}") else token.replace("~", " ")
            elif name in known.ACCENTS:
                words += known.accented(name, reader.raw())
            elif name in known.LETTERS or not name.isalpha():
                words += known.LETTERS.get(name) or (name if name in "{}#%&_$" else " ")
            elif name not in known.SWITCHES and name not in ("em", "bfseries", "itshape"):
                reader.position = match.start()
                piece = reader.deeper(reader.atom)
            if piece:
                parts += (self.words(words, style), piece)
                words = ""
        return join([*parts, self.words(words, style)])

    def words(self, words: str, style: str) -> str:
        escaped = self.dialect.escape(re.sub(r"\s+", " ", words))
        return f"\\{style}{{{escaped}}}" if words else ""
