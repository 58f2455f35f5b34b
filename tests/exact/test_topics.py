"""First-year homework as students write it, through the engine's front door."""

from pathlib import Path

import pytest

from porism.exact.engine import decide, verify

LINES = (Path(__file__).parent / "topics" / "statements.txt").read_text(encoding="utf-8").splitlines()
CASES = [tuple(line.split("|", 1)) for line in LINES if line and not line.startswith("#")]
ALLOWED = {"T": {"proved"}, "F": {"refuted"}, "U": {"unknown"}, "t": {"proved", "unknown"}, "f": {"refuted", "unknown"}}


@pytest.mark.parametrize(("label", "statement"), CASES, ids=[statement[:60] for _, statement in CASES])
def test_the_verdict_is_right_and_its_certificate_is_valid(label, statement):
    decision = decide(statement, seconds=60)
    assert decision.verdict in ALLOWED[label], decision.reason or decision.reading
    assert "failed on it" not in decision.reason
    if decision.verdict != "unknown":
        assert decision.proof
        assert verify(decision.certificate, seconds=60).verdict == decision.verdict
