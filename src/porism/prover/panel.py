"""The referees: the verifiers judge a proof, and the theorem checks judge whether its statement settles the problem."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass

from porism.base.aio import gather_finished
from porism.exact.equalities.finding import false_equalities
from porism.llm.agent import Answer
from porism.llm.prompts import render
from porism.prover.citations import citations
from porism.prover.library.evidence import Review
from porism.prover.proposition import points_at_problem
from porism.prover.roles import Cast
from porism.prover.verdicts import Settles, says_self_contained

# A referee who ends in one of these ways has said nothing about the mathematics.
UNFINISHED = {
    "cut": "its reply was cut off at the length limit twice",
    "refused": "the provider refused to answer",
    "max_turns": "it used all its turns",
    "overflow": "the prompt was too long for the model",
}
_MOST_EQUALITIES = 10


def all_pass(reviews: Sequence[Review]) -> bool:
    return bool(reviews) and all(review.verdict == "pass" for review in reviews)


def objections(reviews: Sequence[Review]) -> list[Review]:
    """The reviews that count against a proof. One with no readable verdict is among them."""
    return [review for review in reviews if review.verdict != "pass" and review.verdict not in UNFINISHED]


def why_unfinished(reviews: Sequence[Review]) -> str:
    return next((f"{r.role} did not finish: {UNFINISHED[r.verdict]}." for r in reviews if r.verdict in UNFINISHED), "")


def stands_alone(text: str, reviews: Sequence[Review]) -> bool:
    """Whether a proposition may outlive a change to the problem. Unless a referee said so, it may not."""
    said = any(says_self_contained(r.text) for r in reviews if r.role == "verifier.format_references")
    return said and not points_at_problem(text)


def settled(checks: Sequence[Review], needed: int) -> Settles | None:
    """What the theorem checks found: None if they are still open, and `no` for a mix."""
    said = [check.verdict for check in checks if check.verdict not in UNFINISHED]
    unanimous: tuple[Settles, ...] = ("yes", "disproves")
    for answer in unanimous:
        if set(said) <= {answer}:
            return answer if len(said) >= needed else None
    return "no"


@dataclass(frozen=True)
class Panel:
    cast: Cast

    async def verify(self, text: str, path: str) -> list[Review]:
        """Each verifier's review of a proposition. When thrifty, only those up to the first that does not pass."""
        shelf, settings = self.cast.shelf, self.cast.shelf.snapshot.settings
        cited = {name: shelf.text(name).statement for name in citations(text)}
        equalities = await self._false_equalities(text, path) if settings.exact else []

        async def review(profile: str) -> Review:
            role = f"verifier.{profile}"
            focus = settings.profiles.get(profile) or render(shelf.prompts, f"profile_{profile}")
            where = f"{path}/{role}"
            answer = await self.cast.ask(
                role, where, draft=text.strip(), cited=cited, equalities=equalities, focus=focus
            )
            return self._review(role, where, answer)

        if not settings.thrifty:
            return await gather_finished(map(review, settings.verifiers))
        reviews: list[Review] = []
        for profile in settings.verifiers:
            reviews.append(await review(profile))
            if not all_pass(reviews):
                break
        return reviews

    async def _false_equalities(self, text: str, path: str) -> list[str]:
        async def find() -> list[str]:
            return [found.message for found in (await asyncio.to_thread(false_equalities, text))[:_MOST_EQUALITIES]]

        return list(await self.cast.gateway.journal.once(f"{path}/equalities", find))

    async def check_theorem(self, statement: str, path: str, attempt: int = 1) -> Review:
        path = f"{path}/theorem_checker-{attempt}"
        answer = await self.cast.ask("theorem_checker", path, statement=statement)
        return self._review("theorem_checker", path, answer)

    async def finish_theorem_checks(self, statement: str, path: str, first: Review | None) -> list[Review]:
        """All the checks of one statement, stopping as soon as they cannot agree. `first` must have seen it."""
        settings = self.cast.shelf.snapshot.settings
        checks = [first or await self.check_theorem(statement, path)]
        while len(checks) < settings.theorem_checks and not (why_unfinished(checks) or settled(checks, 1) == "no"):
            last = len(checks) + 1 if settings.thrifty else settings.theorem_checks
            attempts = range(len(checks) + 1, last + 1)
            checks += await gather_finished(self.check_theorem(statement, path, attempt) for attempt in attempts)
        return checks

    def _review(self, role: str, path: str, answer: Answer) -> Review:
        verdict = str(answer.value) if answer.ending == "answered" else answer.ending
        # After a reminder the last message may be the bare verdict, while the reasons are in the one before.
        said = [m.text for m in answer.messages if m.role == "assistant" and m.text and not m.tool_calls]
        self.cast.gateway.journal.emit("verdict", path, role=role, verdict=verdict)
        return Review(role=role, model=answer.model, verdict=verdict, text="\n\n".join(said) or answer.text)
