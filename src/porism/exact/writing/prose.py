"""The table of writers, one for each kernel rule, and the layout that they share."""

import importlib
import pkgutil
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from porism.exact.kernel.rules import Checked

Write = Callable[[Checked], str]


@dataclass(frozen=True)
class Writer:
    write: Write
    method: str


_WRITERS: dict[str, Writer] = {}


def writes(rule: str, method: str = "") -> Callable[[Write], Write]:
    """Registers the writer of a rule. It returns Markdown, and calls `prose` for the steps below its own.

    `method` is the rule's short English name in `Decision.method`. Routine steps have none.
    """

    def register(write: Write) -> Write:
        _WRITERS[rule] = Writer(write, method)
        return write

    return register


@cache
def writers() -> Mapping[str, Writer]:
    """Every writer of every module in this folder."""
    for module in pkgutil.walk_packages([str(Path(__file__).parent)], f"{__package__}."):
        importlib.import_module(module.name)
    return _WRITERS


def prose(step: Checked) -> str:
    """The proof of the step's goal."""
    return writers()[step.rule].write(step)


def methods(step: Checked) -> Iterator[str]:
    if method := writers()[step.rule].method:
        yield method
    for below in step.steps:
        yield from methods(below)


def paragraphs(*texts: str) -> str:
    return "\n\n".join(filter(None, texts))


def table(header: list[str], rows: list[list[str]]) -> str:
    # A bar inside a formula would end the cell.
    lines = [[cell.replace("|", r"\vert ") for cell in row] for row in (header, ["---"] * len(header), *rows)]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)
