"""Generated statements whose truth is known: each is decided rightly or not at all, and its reading reads back."""

from collections import Counter
from itertools import islice

import pytest

from porism.exact.engine import decide
from tests.support.wordings import FAMILIES, wordings

EACH, ROUNDS = 3, 3


@pytest.fixture(scope="module")
def decided():
    sample = islice(wordings(seed=7, each=EACH), EACH * ROUNDS * len(FAMILIES))
    return [(wording, decide(wording.text, seconds=60)) for wording in sample]


def test_no_verdict_is_wrong(decided):
    assert [w.text for w, d in decided if d.verdict == ("refuted" if w.true else "proved")] == []


def test_most_are_decided_in_both_directions(decided):
    counts = Counter(decision.verdict for _, decision in decided)
    assert counts["unknown"] < len(decided) / 2 and counts["refuted"] > len(decided) / 10


def test_every_unknown_says_why(decided):
    assert all(decision.reason for _, decision in decided if decision.verdict == "unknown")


def test_the_reading_gets_the_same_verdict(decided):
    verdicts = {decision.reading: decision.verdict for _, decision in decided[::2] if decision.verdict != "unknown"}
    assert {reading: decide(reading, seconds=60).verdict for reading in verdicts} == verdicts
