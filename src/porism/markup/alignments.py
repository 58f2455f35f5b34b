"""The rows of a formula, written as one of the few environments that may stand anywhere in any formula."""

import re
from dataclasses import dataclass, field

from porism.markup.texsyntax import join

MAX_COLUMNS = 60

_LINES = re.compile(r"equation|displaymath|math|split|eqnarray|(?:fl)?align(?:ed)?(?:at)?|gather(?:ed)?|multlined?")


@dataclass
class Row:
    """Cells of strict LaTeX, the row's tag, and whether a rule is drawn above it."""

    cells: list[str] = field(default_factory=list)
    tag: str = ""
    ruled: bool = False


def lines(rows: list[Row]) -> str:
    """Rows that stand in no environment of their own: aligned if they have columns, otherwise centred."""
    if len(rows) == 1 and len(rows[0].cells) == 1:
        return rows[0].cells[0]
    width = max(len(row.cells) for row in rows)
    if width == 1:
        return _write("gathered", rows, 1)
    for row in rows:
        if row.tag:
            row.cells += [""] * (width + width % 2 - len(row.cells) + 1)
    return _write("aligned", rows, MAX_COLUMNS)


def environment(kind: str, columns: str, rows: list[Row]) -> str | None:
    """The environment `kind` around `rows`, or None if we do not know it."""
    width = max(len(row.cells) for row in rows)
    if width > MAX_COLUMNS:
        return None
    if kind == "eqnarray":
        return _write("aligned", rows, 2)
    if _LINES.fullmatch(kind):
        return f"{{{lines(rows)}}}"
    if kind in ("cases", "dcases", "rcases"):
        return _write(kind, rows, 2)
    if kind == "subarray":
        return _write(kind, rows, 1, "{c}")
    if kind in ("array", "darray", "tabular"):
        spec = re.sub(r"[^lcr|]", "", re.sub(r"\{[^{}]*\}", "", re.sub(r"[pmb]\{", "l{", columns)))[: 2 * MAX_COLUMNS]
        spec += "c" * (width - len(spec.replace("|", "")))
        return _write("array", rows, width, "{" + re.sub(r"\|+", "|", spec) + "}")
    if matrix := re.fullmatch("([pbBvV]?)(small)?matrix", kind):
        return _write(matrix[1] + "matrix", rows, width)
    return None


def _write(name: str, rows: list[Row], width: int, columns: str = "") -> str:
    written = []
    for row in rows:
        cells = [*row.cells[: width - 1], join(row.cells[width - 1 :])][: len(row.cells)]
        if row.tag:
            cells[-1] = join([cells[-1], "\\qquad", row.tag])
        line = "&".join(cells)
        # TeX looks ahead for an option here: it would take a bracket for one, and mathtools trips over an &.
        line = "{}" + line if line.startswith(("[", "&")) else line
        written.append("\\hline " + line if row.ruled and name == "array" else line)
    if len(written) > 1 and not written[-1]:
        written.pop()
    return f"\\begin{{{name}}}{columns}" + "\\\\\n".join(written) + f"\\end{{{name}}}"
