"""How many statements of a data set the exact engine settles, and how fast.

python -m benchmarks.decide minif2f_valid.jsonl --lean
python -m benchmarks.decide brokenmath.json --field problem --show proved refuted
python -m benchmarks.decide proofnet_valid.jsonl --field nl_statement --show refuted
"""

import argparse
import json
import re
import statistics
import subprocess
import time
from collections import Counter
from pathlib import Path

from porism.exact.engine import decide, verify

AXIOMS = {"propext", "Classical.choice", "Quot.sound"}


def statements(path, field):
    text = path.read_text(encoding="utf-8")
    rows = json.loads(text) if path.suffix == ".json" else [json.loads(line) for line in text.split("\n") if line]
    return [row[field] for row in rows]


def lean_outcome(certificate):
    verified = verify(certificate)
    if not verified.lean:
        return "no export" if verified.valid else "invalid"
    try:
        done = subprocess.run(
            ["lean", "--stdin"], input=verified.lean, capture_output=True, encoding="utf-8", timeout=300
        )
    except subprocess.TimeoutExpired:
        return "too slow"
    axioms = re.findall(r"[\w.]+", done.stdout.partition("depends on axioms:")[2])
    return "accepted" if done.returncode == 0 and {*axioms} <= AXIOMS else "refused"


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path, help="JSON lines, or one JSON list")
    parser.add_argument("--field", default="statement")
    parser.add_argument("--show", nargs="*", default=["refuted"], choices=["proved", "refuted", "unknown"])
    parser.add_argument("--lean", action="store_true", help="verify each proof, and run `lean` on its export")
    arguments = parser.parse_args()

    results = []
    for row, statement in enumerate(statements(arguments.data, arguments.field)):
        start = time.perf_counter()
        decision = decide(statement)
        results.append((decision, seconds := time.perf_counter() - start))
        if decision.verdict in arguments.show:
            detail = decision.reason or decision.counterexample or decision.method
            print(
                f"{row} {decision.verdict} {seconds:.1f} s: {statement!r}\n    {decision.reading} [{detail}]",
                flush=True,
            )

    print(f"{len(results)} statements:", dict(Counter(decision.verdict for decision, _ in results)))
    proved = {row: decision for row, (decision, _) in enumerate(results) if decision.verdict == "proved"}
    print("proved, by checker:", dict(Counter(decision.checked_by for decision in proved.values())))
    groups = {
        "all": [seconds for _, seconds in results],
        "proved": [seconds for decision, seconds in results if decision.verdict == "proved"],
        "not read": [seconds for decision, seconds in results if not decision.reading],
    }
    for name, times in groups.items():
        if times:
            print(
                f"{name} ({len(times)}): median {statistics.median(times):.4f} s, slowest {max(times):.2f} s",
                flush=True,
            )
    if arguments.lean:
        outcomes = {row: lean_outcome(decision.certificate) for row, decision in proved.items() if decision.certificate}
        print("Lean:", dict(Counter(outcomes.values())))
        print(
            "faults:", {row: outcome for row, outcome in outcomes.items() if outcome not in ("accepted", "no export")}
        )


if __name__ == "__main__":
    main()
