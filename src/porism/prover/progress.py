"""`progress.md`: what a run that did not settle the problem leaves for its reader."""

from porism.base.errors import BadInput
from porism.base.files import unused_path, write_atomic
from porism.base.text import MEGABYTE, digest, is_chinese, read_text, shorten
from porism.llm.journal import Journal
from porism.prover.ledger import WorkerRecord, all_workers, restore
from porism.prover.library.graph import Graph
from porism.prover.panel import objections
from porism.prover.proposition import sections
from porism.prover.worker import ATTEMPTS, Outcome
from porism.prover.workspace import Workspace

_MOST_LISTED = 200
_SEAL = "<!-- porism:progress:1 text={} -->"
_ENGLISH = {
    "title": "Progress",
    "open": "**The problem is not solved.**",
    "problem": "Problem",
    "proved": "What is proved",
    "nothing": "Nothing yet.",
    "more": "… and {} more; `porism status` lists them all.",
    "withdrawn": "Withdrawn",
    "attempt": "The best failed attempt",
    "warning": "**This is not a proof.** It is kept, with its reviews, in `{}`.",
    "claim": "What it claimed",
    "argument": "Its argument",
    "why": "Why it failed",
    "others": "Recent failures",
}
_CHINESE = {
    "title": "进展",
    "open": "**问题尚未解决。**",
    "problem": "问题",
    "proved": "已证明的结论",
    "nothing": "暂无。",
    "more": "……另有 {} 条，可用 `porism status` 查看。",
    "withdrawn": "已撤回",
    "attempt": "最接近成功的尝试",
    "warning": "**这不是证明。** 原稿和审查意见保存在 `{}`。",
    "claim": "它的结论",
    "argument": "它的论证",
    "why": "失败原因",
    "others": "最近的失败",
}


def best_attempt(journal: Journal, problem: str) -> tuple[WorkerRecord, Outcome] | None:
    """The failed or unfinished attempt that came nearest."""
    ranked = []
    for worker in (w for w in all_workers(journal) if w.problem == problem):
        attempt = None if worker.completion else _attempt(journal, worker)
        if promise := attempt.promise if attempt else worker.promise:
            ranked.append((promise, worker.number, worker))
    attempts = ((worker, _attempt(journal, worker)) for *_, worker in sorted(ranked, key=lambda r: r[:2], reverse=True))
    return next(((worker, attempt) for worker, attempt in attempts if attempt), None)


def _attempt(journal: Journal, worker: WorkerRecord) -> Outcome | None:
    stored = journal.get(ATTEMPTS, worker.id)
    return restore(Outcome, stored) if stored else None


def write_progress(
    workspace: Workspace,
    problem: str,
    graph: Graph,
    message: str,
    best: tuple[WorkerRecord, Outcome] | None,
    failures: list[str],
) -> None:
    words = _CHINESE if is_chinese(problem) else _ENGLISH
    blocks = [f"# {words['title']}", f"{words['open']} {message}", f"## {words['problem']}", problem]
    proved = [
        f"**{p.name}** ({p.evidence}). {shorten(p.text.statement, 2000)}" for p in graph.trusted()[-_MOST_LISTED:]
    ]
    more = len(graph.trusted()) - len(proved)
    blocks += [
        f"## {words['proved']}",
        *(proved or [words["nothing"]]),
        *([words["more"].format(more)] if more else []),
    ]
    if withdrawn := [f"- {p.name}: {p.withdrawn}" for p in graph.ordered if not p.trusted]:
        blocks += [f"## {words['withdrawn']}", "\n".join(withdrawn[:_MOST_LISTED])]
    if best:
        worker, attempt = best
        folder = (workspace.unverified / f"prop-{worker.id}").relative_to(workspace.root).as_posix()
        reasons = [f"**{review.role}**\n\n{_quoted(review.text)}" for review in objections(attempt.reviews)]
        blocks += [f"## {words['attempt']}", words["warning"].format(folder)]
        blocks += [f"### {words['claim']}", attempt.statement, f"### {words['argument']}", sections(attempt.text)[1]]
        blocks += [f"### {words['why']}", *(reasons or [attempt.reason])]
    if failures:
        blocks += [f"## {words['others']}", "\n".join(f"- {' '.join(line.split())}" for line in failures)]
    body = "\n\n".join(blocks)
    if workspace.progress.exists() and not _is_ours(workspace):
        write_atomic(unused_path(workspace.backups / "progress.md"), workspace.progress.read_bytes())
    write_atomic(workspace.progress, f"{body}\n\n{_SEAL.format(digest(body))}\n")


def retire_progress(workspace: Workspace) -> None:
    """Once the problem is settled, a report that says otherwise goes to the backups."""
    if workspace.progress.exists() and _is_ours(workspace):
        workspace.backups.mkdir(exist_ok=True)
        workspace.progress.rename(unused_path(workspace.backups / "progress.md"))


def _is_ours(workspace: Workspace) -> bool:
    try:
        body, _, last = read_text(workspace.progress, limit=64 * MEGABYTE).strip().rpartition("\n")
    except BadInput:
        return False
    return last == _SEAL.format(digest(body))


def _quoted(text: str) -> str:
    return "\n".join(f"> {line}".rstrip() for line in shorten(text, 4000).splitlines())
