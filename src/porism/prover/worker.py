"""A worker: a function from a snapshot to an outcome. It writes no file, and running it again replays it."""

from collections.abc import Sequence
from typing import Any, Literal

from porism.base.aio import gather_finished
from porism.base.text import shorten
from porism.exact.engine import Decision, decide_async
from porism.llm.gateway import Gateway
from porism.llm.tools import Tool
from porism.prover.briefing import brief
from porism.prover.citations import citations, identity
from porism.prover.library.evidence import Cited, Record, Review
from porism.prover.panel import UNFINISHED, Panel, all_pass, objections, settled, why_unfinished
from porism.prover.proposition import Draft, citation_faults, read_draft, sections, statement_key
from porism.prover.roles import Cast
from porism.prover.snapshot import Shelf, Snapshot
from porism.prover.verdicts import Settles

ATTEMPTS = "attempt"
"""The journal keeps each worker's best failed round under this kind, so that a run that stops can show it."""


class Outcome(Record):
    ending: Literal["passed", "known", "rejected", "failed"]
    """`known`: the library already has the statement, under the name `title`."""
    reason: str = ""
    title: str = ""
    text: str = ""
    statement: str = ""
    cites: tuple[Cited, ...] = ()
    rounds: int = 0
    reviews: tuple[Review, ...] = ()
    checks: tuple[Review, ...] = ()
    settles: Settles | None = None
    drew_on: tuple[str, ...] = ()
    """The snapshot's excerpts that an author named as used."""
    overcome: tuple[str, ...] = ()
    """The start of the reason why each earlier round failed."""

    @property
    def promise(self) -> tuple[bool, int]:
        """How near a failed attempt came: whether it aimed at the whole problem, then how many verifiers it passed."""
        aimed = any(check.verdict in ("yes", "disproves") for check in self.checks)
        return aimed, sum(review.verdict == "pass" for review in self.reviews)

    def digest(self, instruction: str, status: str) -> str:
        """What the curator is told about a finished worker. A verified proof is left out: the library has it."""
        parts = {
            "Task": shorten(instruction, 300),
            "Result": status,
            "Statement": shorten(self.statement, 500),
            "Attempted proof": "" if self.ending == "passed" else shorten(sections(self.text)[1], 700),
            "Why it failed": shorten(self.reason, 700),
            "Objections overcome": shorten("\n".join(self.overcome), 500),
        }
        return "\n".join(f"{label}: {text}" for label, text in parts.items() if text)


async def work(snapshot: Snapshot, gateway: Gateway, author_tools: Sequence[Tool] = ()) -> Outcome:
    """Generate, referee and revise one proposition. An outage or a spent budget is raised, never an outcome."""
    return await _Worker(Cast(gateway, Shelf(gateway.journal, snapshot), author_tools)).run()


def cited_in(text: str, shelf: Shelf) -> tuple[Cited, ...]:
    return tuple(Cited(name=name, id=shelf.library[name].id) for name in citations(text))


class _Worker:
    def __init__(self, cast: Cast) -> None:
        self.cast, self.panel = cast, Panel(cast)
        self.shelf, self.snapshot, self.journal = cast.shelf, cast.shelf.snapshot, cast.gateway.journal
        self.settings = self.snapshot.settings
        self.first_checks: dict[str, Review] = {}
        """By the exact statement that each saw."""

    async def run(self) -> Outcome:
        best: Outcome | None = None
        last: Outcome | None = None
        overcome: list[str] = []
        for number in range(1, self.settings.rounds + 1):
            previous, last = last, await self._round(number, last)
            if last.ending in ("passed", "known"):
                return last.model_copy(update={"overcome": tuple(overcome)})
            overcome.append(shorten(last.reason, 300))
            if best is None or (last.reviews and last.promise >= best.promise):
                best = last
                self.journal.put(ATTEMPTS, self.snapshot.worker, best.model_dump(mode="json"))
            refused_twice = previous and previous.text == last.text and last.reviews[:1] == previous.reviews[:1]
            if not objections(last.reviews) or (refused_twice and last.reviews[0].role == "program"):
                break
        assert best and last
        return best.model_copy(update={"ending": last.ending, "reason": last.reason, "rounds": last.rounds})

    async def _round(self, number: int, last: Outcome | None) -> Outcome:
        role, path = "reviser" if last else "generator", f"{self.snapshot.path}/round-{number}"
        topic = "\n".join([self.snapshot.instruction, last.text if last else "", self.snapshot.problem])
        answer = await self.cast.ask(
            role,
            f"{path}/{role}",
            snapshot=self.snapshot,
            briefing=brief(self.shelf, topic),
            draft=last.text.strip() if last else "",
            reviews=objections(last.reviews) if last else [],
            rounds_left=self.settings.rounds - number,
        )
        if answer.ending in UNFINISHED:
            reason = f"The {role} did not finish: {UNFINISHED[answer.ending]}."
            return Outcome(ending="failed", reason=reason, rounds=number)
        draft = read_draft(answer.text)
        outcome = Outcome(
            ending="rejected",
            title=draft.title or (last.title if last else ""),
            text=draft.text,
            statement=draft.statement,
            rounds=number,
            drew_on=tuple(n for n in self.snapshot.excerpts if n in answer.text or (last and n in last.drew_on)),
        )
        if draft.gave_up:
            return outcome.model_copy(update={"reason": f"The {role} found no proof.\n\n{draft.text}"})
        if faults := await self._faults(draft, path):
            self.journal.emit("verdict", f"{path}/program", role="program", verdict="fail")
            review = Review(role="program", model="", verdict="fail", text="\n\n".join(faults))
            return outcome.model_copy(update={"reason": review.text, "reviews": (review,)})
        if name := self._known(draft):
            return await self._reuse(name, number, path)
        return await self._referee(outcome, path)

    async def _faults(self, draft: Draft, path: str) -> list[str]:
        """What code alone can hold against a draft."""
        if faults := [*draft.faults] or citation_faults(draft.text, self.shelf.library):
            return faults
        if identity(draft.text) in self.shelf.revoked:
            return ["This very proof was revoked as wrong. Find the flaw, and give a different proof."]
        if not self.settings.exact:
            return []

        async def decide() -> dict[str, Any]:
            return (await decide_async(draft.statement)).to_json()

        decision = Decision.from_json(await self.journal.once(f"{path}/exact", decide))
        if decision.verdict != "refuted":
            return []
        values = decision.counterexample_text
        heading = f"The Statement is false. The exact engine read it as: {decision.reading}"
        return [heading, *([f"Counterexample: {values}."] if values else []), decision.proof]

    def _known(self, draft: Draft) -> str | None:
        """The proposition that makes refereeing this draft needless: the same statement, on no weaker evidence."""
        key, library = statement_key(draft.statement), self.shelf.library
        assumes = any(library[name].evidence == "user" for name in citations(draft.text))
        same = (
            name
            for name, entry in sorted(library.items())
            if entry.key == key and entry.checked_here and (assumes or entry.evidence != "user")
        )
        return next(same, None)

    async def _reuse(self, name: str, number: int, path: str) -> Outcome:
        entry, statement = self.shelf.library[name], self.shelf.text(name).statement
        # Asking again about a statement already turned down would only give chance another try.
        checks = [] if entry.settles else await self.panel.finish_theorem_checks(statement, path, None)
        return Outcome(
            ending="known",
            title=name,
            statement=statement,
            cites=(Cited(name=name, id=entry.id),),
            rounds=number,
            checks=tuple(checks),
            settles=settled(checks, self.settings.theorem_checks),
        )

    async def _referee(self, outcome: Outcome, path: str) -> Outcome:
        statement = outcome.statement

        async def first_check() -> list[Review]:
            if not self.settings.thrifty and statement not in self.first_checks:
                self.first_checks[statement] = await self.panel.check_theorem(statement, path)
            return [self.first_checks[statement]] if statement in self.first_checks else []

        reviews, checks = await gather_finished([self.panel.verify(outcome.text, path), first_check()])
        result: dict[str, object] = {"reviews": tuple(reviews), "cites": cited_in(outcome.text, self.shelf)}
        if all_pass(reviews):
            checks = await self.panel.finish_theorem_checks(statement, path, checks[0] if checks else None)
            settles = settled(checks, self.settings.theorem_checks)
            result |= {"ending": "passed", "settles": settles, "reason": why_unfinished(checks)}
        elif against := objections(reviews):
            result["reason"] = "\n\n".join(f"{review.role}: {review.text}" for review in against)
        else:
            result |= {"ending": "failed", "reason": why_unfinished(reviews)}
        return outcome.model_copy(update=result | {"checks": tuple(checks)})
