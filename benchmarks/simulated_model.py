"""A model that writes and referees proofs by chance: python -m benchmarks.simulated_model

A draft is a set of faults. A revision mends most of those that were reported, keeps the others, and makes new ones in
proportion to what it rewrote. Run by itself, this file follows the procedure of Huang and Yang's IMO 2025 logs and
prints its rates beside theirs, which is what the authors' rates were fitted to.

Each fault has its own chance of being missed, the same for every referee, so referees err together. That chance is
drawn from a beta distribution, as is each draft's chance of a mistaken objection. Both were fitted to Grayzel's trial
(arXiv 2608.00004): one judge passes 18% of wrong proofs and five together 4%; one fails 11% of right proofs, five 23%.
"""

import itertools
import math
import random
import statistics
from dataclasses import dataclass, field, replace


@dataclass(frozen=True)
class Rates:
    first_faults: float = 4.2
    """The mean number of faults in a first draft."""
    errors: float = 0.3
    """The share of faults that are errors. The rest are gaps."""
    mended: float = 0.92
    new_faults: float = 0.68
    """The mean number of new faults for each finding that a revision works on."""
    dead_ends: float = 0.35
    """The share of routes with a step that cannot be mended."""
    disguised: float = 0.75
    """How often a revision moves such a step elsewhere, so that it is not recognised."""
    admitted: float = 0.45
    """How often a draft with a gap admits it."""
    spread: float = 0.2
    """How much problems differ: the deviation of the logarithm of a factor on their numbers of faults."""
    missed: float = 0.18
    mistaken: float = 0.11
    independence: float = 1.3
    """The sum of the beta distributions' parameters. The lower it is, the more referees err together."""
    sees_through: float = 0.7
    """How often a check finds that a mistaken objection is mistaken. No log gives this."""


@dataclass(frozen=True)
class Fault:
    number: int
    kind: str
    missed: float
    """The chance that a referee says nothing about it."""
    real: bool = True
    """False for a sound step that referees misread."""
    dead_end: bool = False


@dataclass(frozen=True)
class Draft:
    faults: tuple[Fault, ...]
    admits: Fault | None = None

    @property
    def right(self):
        return not any(fault.real for fault in self.faults)


@dataclass
class Model:
    """The model at one problem. `seed` fixes the problem."""

    rates: Rates
    seed: int
    numbers: itertools.count = field(default_factory=lambda: itertools.count(1))

    def __post_init__(self):
        self.random = random.Random(self.seed)
        self.hardness = self.random.lognormvariate(0, self.rates.spread)

    def chance(self, probability):
        return self.random.random() < probability

    def _beta(self, mean):
        return self.random.betavariate(mean * self.rates.independence, (1 - mean) * self.rates.independence)

    def _fault(self, dead_end=False):
        kind = "error" if self.chance(self.rates.errors) else "gap"
        return Fault(next(self.numbers), kind, self._beta(self.rates.missed), dead_end=dead_end)

    def _faults(self, mean):
        """A Poisson number of new faults."""
        faults, product = [], self.random.random()
        while product > math.exp(-mean * self.hardness):
            faults.append(self._fault())
            product *= self.random.random()
        return faults

    def _draft(self, faults):
        if all(fault.real for fault in faults):
            faults = [*faults, Fault(next(self.numbers), "gap", 1 - self._beta(self.rates.mistaken), real=False)]
        # An author only admits what is plain to see.
        plain = [fault for fault in faults if fault.real and fault.kind == "gap" and fault.missed < 0.5]
        return Draft(tuple(faults), plain[0] if plain and self.chance(self.rates.admitted) else None)

    def write(self, dead_end=None):
        """A first draft. Unless `dead_end` says whether its route is one, chance does."""
        dead_end = self.chance(self.rates.dead_ends) if dead_end is None else dead_end
        return self._draft([self._fault(dead_end=True)] * dead_end + self._faults(self.rates.first_faults))

    def revise(self, draft, reported):
        faults = []
        for fault in draft.faults:
            if fault not in reported:
                faults.append(fault)
            elif fault.dead_end:
                faults.append(self._fault(dead_end=True) if self.chance(self.rates.disguised) else fault)
            elif not self.chance(self.rates.mended):
                faults.append(fault)
        return self._draft(faults + self._faults(self.rates.new_faults * len(reported)))

    def with_lemma(self, draft, gap, lemma):
        """A draft whose gap is filled by a lemma, along with whatever is wrong in that."""
        faults = (*(f for f in draft.faults if f != gap), *(f for f in lemma.faults if f.real))
        return replace(draft, faults=faults)

    def review(self, draft):
        """The faults that one referee reports."""
        return [fault for fault in draft.faults if fault == draft.admits or not self.chance(fault.missed)]

    def dismisses(self, fault):
        """Whether a check calls an objection mistaken. A real fault that is easily missed is easily dismissed."""
        return self.chance(self.rates.sees_through * (fault.missed if fault.real else 1))


@dataclass
class _Logged:
    draft: Draft
    parent: "_Logged | None"
    passes: int
    findings: list


def _as_in_the_logs(model):
    """One review at a time. A failure is revised, five passes accept, and ten failures in a row start afresh."""
    log, parent, failures = [], None, 0
    while len(log) < 34:
        draft, passes = model.revise(parent.draft, parent.findings) if parent else model.write(), 0
        while passes < 5 and not (findings := model.review(draft)):
            passes += 1
        log.append(parent := _Logged(draft, parent, passes, findings))
        if passes == 5:
            return log
        failures = 1 if passes else failures + 1
        if failures == 10:
            parent, failures = None, 0
    return []  # Only accepted runs were published, and the longest had 34 drafts.


def compare_with_the_logs(rates):
    logs = [log for seed in range(2000) if (log := _as_in_the_logs(Model(rates, seed)))]
    drafts = [entry for log in logs for entry in log]
    revisions = [entry for entry in drafts if entry.parent]

    def passing(entries):
        return statistics.mean(entry.passes > 0 for entry in entries)

    rows = {
        "A first draft passes its first review": (1 / 21, passing(e for e in drafts if not e.parent)),
        "A revision does": (28 / 158, passing(revisions)),
        "  if its parent passed once": (9 / 14, passing(e for e in revisions if e.parent.passes)),
        "  if not": (19 / 138, passing(e for e in revisions if not e.parent.passes)),
        "  if its parent had three findings or more": (
            8 / 109,
            passing(e for e in revisions if len(e.parent.findings) > 2),
        ),
        "A draft that passed once is accepted": (15 / 29, statistics.mean(e.passes == 5 for e in drafts if e.passes)),
        "A draft calls itself partial": (62 / 179, statistics.mean(bool(e.draft.admits) for e in drafts)),
        "A revision meets an objection again": (
            30 / 137,
            statistics.mean(bool({*e.findings} & {*e.parent.findings}) for e in revisions if e.findings),
        ),
        "Accepted within six drafts": (5 / 15, statistics.mean(len(log) <= 6 for log in logs)),
    }
    print(f"{'':45}  logs  simulated")
    for name, (logged, simulated) in rows.items():
        print(f"{name:45} {logged:5.0%} {simulated:10.0%}")
    print(f"{'Median drafts until acceptance':45} {9:5} {statistics.median(map(len, logs)):10.0f}")


if __name__ == "__main__":
    compare_with_the_logs(Rates())
