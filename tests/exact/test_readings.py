"""No kind of misreading gets a wrong verdict, and the plain statements beside it are still decided."""

import asyncio
import re
from pathlib import Path

import pytest

from porism.exact.engine import CLAIM_SYNTAX, check_claim, decide

LINES = Path(__file__).with_name("readings.txt").read_text(encoding="utf-8").splitlines()
ALLOWED = {"true": {"proved", "unknown"}, "false": {"refuted", "unknown"}}


@pytest.mark.parametrize(("label", "text"), [line.split(" ", 1) for line in LINES if line and line[0] != "#"])
def test_the_verdict_fits_the_label(label, text):
    decision = decide(text, seconds=3 if label in ALLOWED else 60)
    assert decision.verdict in ALLOWED.get(label, {label}), decision
    assert decision.verdict != "unknown" or decision.reason


@pytest.mark.parametrize("claim", [text for text in CLAIM_SYNTAX.split("`")[1::2] if " " in text])
def test_every_example_of_the_claim_syntax_is_decided(claim):
    variables = {"x": "positive real", "y": "[1, 2]", "n": "positive integer"}
    used = {name: domain for name, domain in variables.items() if re.search(rf"(?<![a-z]){name}(?![a-z])", claim)}
    assert asyncio.run(check_claim(used, [], claim, seconds=60)).verdict != "unknown"
