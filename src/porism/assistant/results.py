"""What a vault learns from the prover: results for its theorem index, dead ends, and how its techniques fared."""

import json
from contextlib import suppress
from pathlib import Path

from pydantic import BaseModel

from porism.base.errors import BadInput
from porism.base.files import write_atomic
from porism.base.text import digest, read_text, shorten
from porism.llm.journal import Journal
from porism.memory import layout
from porism.memory.capture import Receipt
from porism.memory.changes import Incident, ProverResult
from porism.memory.vault import Vault
from porism.prover.ledger import WorkerRecord, all_workers
from porism.prover.library.store import Library
from porism.prover.workspace import Workspace
from porism.tutor.techniques import record_outcome

MOST_DEAD_ENDS = 12
_TOLD = "vault.told"


class Link(BaseModel):
    """`.porism/vault.json`: the vault that holds this workspace's result, so that a revocation can reach it."""

    version: int = 1
    vault: str
    theorem: str = ""
    """An open entry of the theorem index that this workspace was made to prove."""
    problem: str = ""
    """The digest of the problem that states that entry."""


def read_link(workspace: Workspace) -> Link | None:
    try:
        return Link.model_validate(json.loads(read_text(workspace.vault_link)))
    except (BadInput, ValueError):
        return None


def write_link(workspace: Workspace, link: Link) -> None:
    write_atomic(workspace.vault_link, link.model_dump_json())


def _plain(text: str, limit: int) -> str:
    """One line, without the control characters that memory refuses."""
    return shorten("".join(filter(str.isprintable, " ".join(text.split()))), limit)


def _reference(workspace: Workspace) -> str:
    return _plain(str(workspace.solution.resolve()), 500)


def sync_result(workspace: Workspace, vault: Vault, *, enter: bool) -> list[Receipt]:
    """Mark what the library no longer supports as revoked. With `enter`, also enter the result that it does."""
    graph, link, reference = Library(workspace).graph(), read_link(workspace), _reference(workspace)
    current = None
    if winner := graph.winner():
        # Named by its statement, never by the problem's words: the problem may have been refuted.
        proves_entry = link and link.problem == graph.problem and graph.settles(winner) == "yes"
        name = _plain(link.theorem if link and proves_entry else winner.text.statement, 450)
        current = ProverResult(name=name, status="proved", evidence=winner.evidence, reference=reference)
    for proposal in vault.proposals():
        if proposal.change.get("reference") == reference and ProverResult(**proposal.change) != current:
            vault.decline(proposal.id)
    receipts = []
    for row in vault.theorems():
        if row.reference != reference or row.evidence in ("", "revoked"):
            continue
        if current is None or (row.name.replace("[ ", "["), row.evidence) != (
            current.name.replace("[ ", "["),
            current.evidence,
        ):
            gone = ProverResult(name=row.name, status="open", evidence="revoked", reference=reference)
            receipts.append(vault.remember(gone))
    if current and (enter or any(row.reference == reference for row in vault.theorems())):
        receipts.append(vault.remember(current))
    return [receipt for receipt in receipts if receipt.status != "unchanged"]


def sync_linked(workspace: Workspace, vault: Vault | None = None) -> list[Receipt]:
    """After the library may have changed: update `vault`, or else the one that holds this workspace's result."""
    if vault is None and (link := read_link(workspace)) and layout.has_memory(Path(link.vault)):
        with Vault(link.vault) as linked:
            return sync_result(workspace, linked, enter=False)
    return sync_result(workspace, vault, enter=False) if vault else []


def recheck_results(vault: Vault) -> None:
    """Catch edits made by hand in the workspaces that the theorem index rests on, where they are on this machine."""
    for reference in {row.reference for row in vault.theorems() if row.evidence not in ("", "revoked")}:
        with suppress(BadInput, OSError):
            if Path(reference).is_absolute():
                sync_result(Workspace.at(Path(reference).parent), vault, enter=False)


def record_run(workspace: Workspace, vault: Vault) -> list[Receipt]:
    """Tell the vault about the workers that it has not heard of, and about the result."""
    link = read_link(workspace)
    if link is None or link.vault != str(vault.root):
        write_link(workspace, Link(vault=str(vault.root)))
    receipts, problem = sync_result(workspace, vault, enter=True), workspace.problem()
    with Journal.open(workspace.journal) as journal:
        told = {worker for worker, _ in journal.items(_TOLD)}
        news = [w for w in all_workers(journal) if w.completion and w.id not in told and w.problem == digest(problem)]
        for worker in news:
            _count_techniques(vault, worker)
        if dead_ends := [w for w in news if w.completion and w.completion.status == "rejected"]:
            receipts.append(vault.remember(_incident(vault, workspace, problem, dead_ends[-MOST_DEAD_ENDS:])))
        with journal.transaction():
            for worker in news:
                journal.put(_TOLD, worker.id, True)
    return receipts


def _count_techniques(vault: Vault, worker: WorkerRecord) -> None:
    completion = worker.completion
    # A worker that was cut off, or overtaken, says nothing about its technique.
    if completion is None or completion.status not in ("solved", "verified", "rejected"):
        return
    for path in worker.drew_on:
        if layout.layer_of(path) == layout.LAYERS["strategy"] and vault.store.exists(path):
            record_outcome(vault, path, success=completion.status != "rejected", attempt=f"worker-{worker.id}")


def _incident(vault: Vault, workspace: Workspace, problem: str, workers: list[WorkerRecord]) -> Incident:
    word = vault.store.word
    lines = [f"{word('Problem', '问题')}: {_plain(problem, 1000)}", ""]
    for worker in workers:
        assert worker.completion
        claim = _plain(worker.completion.statement or worker.instruction, 500)
        why = _plain(worker.completion.reason or "", 700)
        lines.append(f"- {word('Not proved', '未能证明')}: {claim}\n  {word('Why', '原因')}: {why}")
    title = f"{word('Dead ends', '未走通的思路')}: {_plain(problem, 100)}"
    return Incident(episode=f"prover-{_plain(workspace.root.name, 60)}", title=title, text="\n".join(lines))
