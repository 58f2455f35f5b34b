"""Exports are made from the library, not from `solution.md`, so a withdrawn solution cannot be exported."""

import re
from collections.abc import Sequence
from importlib.resources import files
from pathlib import Path

from jinja2 import Environment

from porism.base.errors import BadInput
from porism.base.files import unused_path, write_atomic
from porism.base.text import is_chinese
from porism.markup.html import stylesheet, to_html
from porism.markup.latex import escape, latex_document, to_latex
from porism.prover.citations import normal_name
from porism.prover.export.drawing import graph_svg
from porism.prover.library.graph import Graph, Proposition
from porism.prover.library.store import Library
from porism.prover.solution import opening
from porism.prover.workspace import Workspace


def graph_stylesheet() -> str:
    return files(__package__).joinpath("graph.css").read_text(encoding="utf-8")


def _numbers(chain: Sequence[Proposition]) -> dict[str, int]:
    numbers = {proposition.name: number for number, proposition in enumerate(chain, 1)}
    written = {old: numbers[new] for p in chain for old, new in zip(p.text.cited, p.cites, strict=True)}
    return written | numbers


def as_html(problem: str, graph: Graph, winner: Proposition) -> str:
    chain = graph.chain(winner.name)
    numbers, chinese = _numbers(chain), is_chinese(problem)

    def link(name: str) -> str | None:
        return f"#p{numbers[normal_name(name)]}" if normal_name(name) in numbers else None

    template = Environment(autoescape=True).from_string(
        files(__package__).joinpath("page.html").read_text(encoding="utf-8")
    )
    return template.render(
        language="zh" if chinese else "en",
        title="解答" if chinese else "Solution",
        styles=stylesheet() + graph_stylesheet(),
        head=to_html(opening(problem, graph, winner)),
        graph=graph_svg(chain, lambda name: link(name) or ""),
        chain=[(proposition, to_html(proposition.text.content, link=link)) for proposition in chain],
    )


def as_latex(problem: str, graph: Graph, winner: Proposition) -> str:
    chain = graph.chain(winner.name)
    numbers, word = _numbers(chain), "命题" if is_chinese(problem) else "Proposition"

    def ref(name: str) -> str | None:
        return f"{word}~{numbers[normal_name(name)]}" if normal_name(name) in numbers else None

    title, _, head = opening(problem, graph, winner).partition("\n")
    parts = [to_latex(head)]
    for number, proposition in enumerate(chain, 1):
        parts.append(f"\\subsubsection*{{{word} {number}: {escape(proposition.name)} ({proposition.own_evidence})}}")
        parts.append(
            to_latex(re.sub(r"(?m)^## (Statement|Proof)[ \t]*\n+", r"**\1.** ", proposition.text.content), ref=ref)
        )
    return latex_document(title.removeprefix("# "), "\n\n".join(parts))


WRITERS = {"tex": as_latex, "html": as_html}


def export(workspace: Workspace, formats: Sequence[str] = tuple(WRITERS), output: Path | None = None) -> list[Path]:
    """Write `solution.tex` and `solution.html`, or `output`. A different file of that name is backed up first."""
    problem, graph = workspace.problem(), Library(workspace).graph()
    if (winner := graph.winner()) is None:
        raise BadInput(f"{workspace.root} has no trusted solution to export. `porism status` shows where it stands.")
    written = []
    for ending in formats:
        path = output or workspace.root / f"solution.{ending}"
        data = WRITERS[ending](problem, graph, winner).encode(errors="replace")
        if path.is_file() and path.read_bytes() != data:
            write_atomic(unused_path(workspace.backups / path.name), path.read_bytes())
        write_atomic(path, data)
        written.append(path)
    return written
