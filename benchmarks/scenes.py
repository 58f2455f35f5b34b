"""What the prover's benchmarks share: a clean user, a proof of realistic size, and an orchestrator that keeps busy."""

import itertools
import os
import re
import tempfile
from contextlib import contextmanager
from pathlib import Path

from tests.support.command import write_settings
from tests.support.prover import STOP, WAIT, cast, draft, section, start
from tests.support.scripted import Reply

STEP = "Take a path $v_0, \\dots, v_{0}$ of greatest length; a second neighbour of $v_{0}$ would close a cycle.\n"
PROOF = "".join(map(STEP.format, range(40)))[:4000]
FAILING_REVIEW = "".join(f"Step {number} follows from the one before it, as the draft says.\n" for number in range(14))
FAILING_REVIEW += "\nGap: the claim about the second neighbour is not justified.\nVerdict: fail"


@contextmanager
def scratch(settings=""):
    """An empty folder, with settings and caches of its own."""
    with tempfile.TemporaryDirectory() as name:
        os.environ.update(PORISM_CONFIG_DIR=f"{name}/config", PORISM_CACHE_DIR=f"{name}/cache")
        # The mill's lemmas serve nothing, which would soon end a run.
        write_settings(f"[solve]\npatience = 100000\n{settings}")
        yield Path(name) / "work"


class LemmaMill:
    """A script under which `count` workers each prove a new lemma, as many at once as the capacity allows."""

    def __init__(self, count, capacity):
        self.count, self.capacity = count, capacity
        self.begun = {}
        """The statement of each worker that has reached its generator."""
        self._numbers = itertools.count(1)
        self.script = cast(generator=self._generate, orchestrator=self._orchestrate, curator=self._curate)

    def _generate(self, request):
        task = section(request, "task")
        number = int(task.split()[-1]) if task.startswith("Prove lemma") else 0
        self.begun[number] = f"Every tree of kind {number} has a path of greatest length."
        return draft(self.begun[number], PROOF, f"lemma-{number}")

    def _orchestrate(self, request):
        active = int(found[1]) if (found := re.search(r'"active": ?(\d+)', request.last)) else 1
        if len(self.begun) >= self.count:
            return WAIT if active else STOP
        free = min(self.capacity - active, self.count - len(self.begun))
        return Reply(calls=start(*(f"Prove lemma {next(self._numbers)}" for _ in range(free))).calls + WAIT.calls)

    def _curate(self, request):
        page = {
            "path": f"knowledge/trees/page-{len(self.begun) // 20}.md",
            "new": f"Tried kind {len(self.begun)}. " * 10,
        }
        return Reply(calls=[("edit", page)])


def delayed(script, seconds):
    def slow(request):
        reply = script(request)
        return Reply(reply, delay=seconds) if isinstance(reply, str) else Reply(**vars(reply) | {"delay": seconds})

    return slow
