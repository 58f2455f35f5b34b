"""Lean 4, a checker that we did not write, accepts the exported proofs."""

import os
import re
import shutil
import subprocess

import pytest

from porism.exact.writing.lean.export import lean
from porism.exact.writing.lean.rules import PROOFS
from tests.support.proofs import WITH_LEAN, WITHOUT_LEAN, settled, steps_of

needs_lean = pytest.mark.skipif(not shutil.which("lean"), reason="Lean 4 is not on PATH; see scripts/ci-lean.sh")
AXIOMS = {"propext", "Classical.choice", "Quot.sound"}


def run(folder, *command):
    environment = {**os.environ, "LEAN_PATH": str(folder)}
    return subprocess.run(command, cwd=folder, env=environment, capture_output=True, encoding="utf-8", timeout=900)


def compiled(source, folder):
    (folder / "Proof.lean").write_text(source, encoding="utf-8")
    return run(folder, "lean", "-o", "Proof.olean", "Proof.lean")


def claim_of(statement):
    """The last theorem's statement, on one line."""
    return " ".join(lean(*settled(statement)).split("theorem claim")[1].split(":=")[0].split())


@needs_lean
@pytest.mark.parametrize("statement", WITH_LEAN)
def test_lean_accepts_the_export(statement, tmp_path):
    done = compiled(lean(*settled(statement)), tmp_path)
    # Exit 0 alone would let `sorry` and new axioms through.
    printed = re.fullmatch(r"'claim' (?:does not depend on any axioms|depends on axioms: \[(.*)\])\n", done.stdout)
    assert done.returncode == 0 and printed, done.stdout
    assert {*re.findall(r"[\w.]+", printed[1] or "")} <= AXIOMS
    assert run(tmp_path, "leanchecker", "Proof").returncode == 0


@needs_lean
def test_lean_refuses_the_export_once_its_claim_is_false(tmp_path):
    source = lean(*settled("For all real x, x^2 + 1 >= 2x."))
    assert compiled(source.replace("2 * x", "3 * x"), tmp_path).returncode != 0


def test_the_examples_use_every_rule_that_has_an_export():
    used = {step.rule for text in WITH_LEAN for proof in settled(text)[2] for step in steps_of(proof)}
    assert set(PROOFS) - used == set()


@pytest.mark.parametrize("statement", WITHOUT_LEAN)
def test_other_proofs_have_no_export(statement):
    assert lean(*settled(statement)) is None


@pytest.mark.parametrize(
    ("statement", "claim"),
    [
        ("1/2 - 3/4 < 0", ": (1 / 2 - 3 / 4 : Rat) < 0"),
        ("For all real x, if 1/x = 2 then x < 1.", "(given0 : (x : 𝕂) ≠ 0) (given1 : (1 / x : 𝕂) = 2) : (x : 𝕂) < 1"),
        ("For all real x, x^2 >= x.", ": ¬(∀ (x : 𝕂), (x ^ (2 : Nat) : 𝕂) ≥ x)"),
        ("For all integers n, 2 divides n^2 - n.", "(n : Int) : (2 : Int) ∣ n ^ (2 : Nat) - n"),
    ],
)
def test_the_theorem_says_what_the_statement_says(statement, claim):
    assert claim_of(statement).endswith(claim)


def test_an_exponent_that_may_be_negative_is_never_written_as_a_natural_number():
    assert lean(*settled("For all integers n, 2^n > 0.")) is None
