"""The driver that `porism solve` uses: a model that splits the problem among workers."""

import json

from porism.base.text import shorten
from porism.llm.agent import Role
from porism.llm.errors import ProviderFailure
from porism.llm.messages import Message, system, user
from porism.llm.prompts import render
from porism.prover.briefing import brief
from porism.prover.controls import RunEnded, control_tools, library_tools
from porism.prover.conversation import Conversation
from porism.prover.reading import reading_tools
from porism.prover.roles import EVERYTHING
from porism.prover.run import WHOLE_PROBLEM, Run, Stop
from porism.prover.snapshot import prover_prompts

HISTORY_CHARS = 36_000
MOST_NUDGES = 3
MOST_IDLE_STEPS = 12
_NOBODY = '{"status":"no_active_workers"'
_IDLE = Stop("idle", "The run stopped because the orchestrator started no further worker, though prompted to.")


async def drive(run: Run) -> None:
    """Drive a run until it stops."""
    if run.stopping:
        return
    with run.journal.transaction():
        restarted = take_over(run)
        orchestrator = _Orchestrator(run)
        if restarted and not orchestrator.conversation.asked:
            orchestrator.conversation.add(user(describe(run, "orchestrator_restart")))
    talking = run.spawn(orchestrator.talk())
    await run.until(lambda: talking.done() and not run.active)


def take_over(run: Run) -> bool:
    """What every driver does first: a new run gets a worker on the whole problem. True if earlier runs failed."""
    state = run.ledger.state
    restarted = state.ended and state.workers > 0
    with run.journal.transaction():
        if state.ended and not run.active:
            # After a run that ended unsolved, the very same prompt would only buy the same failure.
            failures = "".join(f"\n- {line}" for line in state.failures[-4:])
            run.start_worker(WHOLE_PROBLEM + f"\n\nEarlier workers ({state.workers}) did not.{failures}" * restarted)
        state.ended = False
        run.ledger.save()
    return restarted


def describe(run: Run, name: str, **values: object) -> str:
    """One of the orchestrator's prompts, filled in with where the run stands."""
    running = [f"{worker.id}: {shorten(worker.instruction, 120)}" for worker in run.active.values()]
    state = {"failures": run.ledger.state.failures, "capacity": run.capacity, "running": running}
    return render(prover_prompts(), name, briefing=brief(run.cast().shelf), **state, **values)


class _Orchestrator:
    def __init__(self, run: Run) -> None:
        self.run, self.prompts = run, prover_prompts()
        reading = reading_tools(lambda: run.cast().shelf, EVERYTHING)
        self.role = Role("orchestrator", (*control_tools(run), *reading, *library_tools(run)))
        self.conversation = Conversation(run.gateway, f"orchestrator-{run.ledger.state.generation}", self._opening)

    def _opening(self) -> list[Message]:
        task = describe(self.run, "orchestrator_task", problem=self.run.problem, hint=self.run.hint)
        return [system(render(self.prompts, "orchestrator")), user(task)]

    def _summary(self) -> str:
        return describe(self.run, "orchestrator_summary", hint=shorten(self.run.hint, 4000))

    async def talk(self) -> None:
        run, state = self.run, self.run.ledger.state
        nudges, idle, quiet = 0, 0, self.conversation.is_our_turn
        while not run.stopping:
            if quiet:
                # It has stopped talking, or is going round in circles. The program does the waiting, which is free.
                idle, quiet = 0, False
                if not await self._pass_on_news():
                    nudges += 1
                    if nudges > MOST_NUDGES:
                        run.wind_down(_IDLE)
                    elif not run.stopping:
                        self.conversation.add(user(render(self.prompts, "orchestrator_nudge")))
                continue
            self.conversation.keep_within(HISTORY_CHARS, self._summary)
            workers, sequence = state.workers, state.sequence
            try:
                taken = await self.conversation.ask(self.role)
            except RunEnded:
                return
            except ProviderFailure as failure:
                if failure.kind == "rejected":  # Or else every later run would send the very same request.
                    with run.journal.transaction():
                        self.conversation.abandon()
                        self.conversation.add(user(self._summary()))
                raise
            self.conversation.take(taken)
            if taken.reply.finish == "overflow":
                self.conversation.keep_within(0, self._summary)
            nudges = nudges if workers == state.workers else 0
            idle = idle + 1 if (workers, sequence) == (state.workers, state.sequence) else 0
            results = [message.text for message in taken.messages[1:]]
            quiet = idle >= MOST_IDLE_STEPS or all(text.startswith(_NOBODY) for text in results)

    async def _pass_on_news(self) -> bool:
        report = await self.run.wait()
        if report.through:
            with self.run.journal.transaction():
                self.conversation.add(user(json.dumps(report.for_model(), ensure_ascii=False)))
                self.run.acknowledge(report.through)
        return bool(report.through)
