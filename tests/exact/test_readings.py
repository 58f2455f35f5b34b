"""No kind of misreading gets a wrong verdict, and the plain statements beside it are still decided."""

from pathlib import Path

import pytest

from porism.exact.engine import decide

LINES = Path(__file__).with_name("readings.txt").read_text(encoding="utf-8").splitlines()
ALLOWED = {"true": {"proved", "unknown"}, "false": {"refuted", "unknown"}}


@pytest.mark.parametrize(("label", "text"), [line.split(" ", 1) for line in LINES if line and line[0] != "#"])
def test_the_verdict_fits_the_label(label, text):
    decision = decide(text, seconds=3 if label in ALLOWED else 60)
    assert decision.verdict in ALLOWED.get(label, {label}), decision
    assert decision.verdict != "unknown" or decision.reason
