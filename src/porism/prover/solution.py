"""`solution.md`: assembled from the library, and marked as withdrawn when the library no longer supports it."""

import re
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from porism.base.errors import BadInput, Conflict
from porism.base.files import unused_path, write_atomic, write_if_unchanged
from porism.base.text import MEGABYTE, clean, digest, is_chinese, read_bytes
from porism.prover.citations import without_citations
from porism.prover.library.graph import Graph, Proposition
from porism.prover.proposition import answer_of
from porism.prover.workspace import Workspace

LIMIT = 512 * MEGABYTE

# The last line lets the file say by itself whether it is ours, unedited, and for which problem.
_SEAL = re.compile(r"<!-- porism:solution:1 problem=(\w+) text=(\w+) -->")
_BANNER = re.compile(r"\A<!-- porism:withdrawn -->\n.*?\n<!-- /porism:withdrawn -->\n+", re.DOTALL)

_ENGLISH = {
    "yes": "**Answer.**",
    "disproves": "**The statement is false.**",
    "exact": "**Evidence: exact.** Decided by machine, with no language model.",
    "refereed": "**Evidence: refereed.** Language models wrote this proof and checked it. It is not a formal proof.",
    "user": "**Evidence: user.** This solution rests on propositions added by hand, which are assumed, not checked:",
    "withdrawn": "**Withdrawn: do not rely on this solution.** Run `porism status` to see what changed.",
}
_CHINESE = {
    "yes": "**答案：**",
    "disproves": "**原命题不成立。**",
    "exact": "**依据：exact。** 由机器精确判定，未使用语言模型。",
    "refereed": "**依据：refereed。** 本证明由语言模型写出并审查，不是形式化证明。",
    "user": "**依据：user。** 本解答依赖下列手动加入的命题，它们只是假设，未经审查：",
    "withdrawn": "**已撤回（withdrawn）：请勿依赖本解答。** 运行 `porism status` 可查看原因。",
}


def opening(problem: str, graph: Graph, winner: Proposition) -> str:
    """All that comes before the first proposition: the answer, its evidence and the problem."""
    words = _CHINESE if is_chinese(problem) else _ENGLISH
    assumed = ", ".join(f"`{p.name}`" for p in graph.chain(winner.name) if p.own_evidence == "user")
    evidence = f"{words[winner.evidence]} {assumed}".strip()
    answer = answer_of(winner.text.statement)
    answer = words[graph.settles(winner) or "yes"] + ("\n\n" if "\n" in answer else " ") + answer
    verdict = [evidence, answer] if assumed else [answer, evidence]
    return "\n\n".join(["# Solution", *verdict, "## Problem", problem, "## Verified Proposition Chain"])


def assemble(problem: str, graph: Graph, winner: Proposition) -> str:
    blocks = [opening(problem, graph, winner)]
    for number, proposition in enumerate(graph.chain(winner.name), 1):
        blocks += [f"### {number}. {proposition.name.rpartition('/')[2]}", proposition.text.content.strip()]
    body = "\n\n".join(blocks)
    return f"{body}\n\n<!-- porism:solution:1 problem={graph.problem} text={digest(body)} -->\n"


@dataclass(frozen=True)
class Existing:
    """The `solution.md` that is there."""

    data: bytes
    text: str
    """Without the banner. Empty if the file is not text."""
    problem: str = ""
    """The digest of the problem that we wrote it for; empty if we did not write it."""
    intact: bool = False
    sealed: str = ""
    """The digest of the text as we wrote it."""

    def is_ours_for(self, problem: str) -> bool:
        return self.intact and self.problem == problem


def existing_solution(workspace: Workspace) -> Existing | None:
    if not workspace.solution.exists():
        return None
    data = read_bytes(workspace.solution, limit=LIMIT)
    try:
        text = _BANNER.sub("", clean(data, "solution.md"))
    except BadInput:
        return Existing(data, "")
    seal = _SEAL.match(text, max(text.rfind("<!-- porism:solution:"), 0))
    if seal is None:
        return Existing(data, text)
    return Existing(data, text, seal[1], digest(text[: seal.start()] + text[seal.end() :]) == seal[2], seal[2])


def consent_needed(workspace: Workspace) -> Conflict:
    return Conflict(f"{workspace.solution} exists already. Add --overwrite to replace it; a backup will be kept.")


def write_solution(workspace: Workspace, problem: str, graph: Graph, winner: Proposition, *, overwrite: bool) -> None:
    """Write the solution. A file that differs is backed up first, and needs `overwrite` unless it is our own."""
    text, old = assemble(problem, graph, winner), existing_solution(workspace)
    if old and old.text != text:
        if not (overwrite or old.is_ours_for(graph.problem)):
            raise consent_needed(workspace)
        write_atomic(_backup_path(workspace), old.data)
    if old is None or old.text != text or old.data.startswith(b"<!-- porism:withdrawn"):
        write_if_unchanged(workspace.solution, old.data if old else None, text)


def _backup_path(workspace: Workspace) -> Path:
    return unused_path(workspace.backups / f"solution-{datetime.now():%Y%m%d-%H%M%S}.md")


def _shows(edited: Existing, problem: str, graph: Graph, winner: Proposition) -> bool:
    """Whether a solution that the user has edited was made from the proofs that are trusted now."""
    if assemble(problem, graph, winner).endswith(f"text={edited.sealed} -->\n"):
        return True
    # Or else a proposition was renamed since.
    text = without_citations(edited.text)
    return all(without_citations(p.text.content).strip() in text for p in graph.chain(winner.name))


def sync_solution(workspace: Workspace, graph: Graph) -> None:
    """Make a solution that we wrote agree with the library: add or lift the banner, and follow renames."""
    old, winner = existing_solution(workspace), graph.winner()
    if old is None or not old.problem or not graph.problem:
        return
    if winner and old.is_ours_for(graph.problem):
        write_solution(workspace, workspace.problem(), graph, winner, overwrite=False)
        return
    text = old.text
    if not (winner and old.problem == graph.problem and _shows(old, workspace.problem(), graph, winner)):
        words = _CHINESE if is_chinese(text) else _ENGLISH
        text = f"<!-- porism:withdrawn -->\n> {words['withdrawn']}\n<!-- /porism:withdrawn -->\n\n{text}"
    if text != clean(old.data, "solution.md"):
        write_if_unchanged(workspace.solution, old.data, text)
