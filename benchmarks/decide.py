"""How many statements of a data set the exact engine settles, and how fast.

python -m benchmarks.decide minif2f_valid.jsonl
python -m benchmarks.decide brokenmath.json --field problem --show proved refuted
python -m benchmarks.decide proofnet_valid.jsonl --field nl_statement --show refuted
"""

import argparse
import json
import statistics
import time
from collections import Counter
from pathlib import Path

from porism.exact.engine import decide


def statements(path, field):
    text = path.read_text(encoding="utf-8")
    rows = json.loads(text) if path.suffix == ".json" else [json.loads(line) for line in text.split("\n") if line]
    return [row[field] for row in rows]


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path, help="JSON lines, or one JSON list")
    parser.add_argument("--field", default="statement")
    parser.add_argument("--show", nargs="*", default=["refuted"], choices=["proved", "refuted", "unknown"])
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
    groups = {
        "all": [seconds for _, seconds in results],
        "proved": [seconds for decision, seconds in results if decision.verdict == "proved"],
        "not read": [seconds for decision, seconds in results if not decision.reading],
    }
    for name, times in groups.items():
        if times:
            print(f"{name} ({len(times)}): median {statistics.median(times):.4f} s, slowest {max(times):.2f} s")


if __name__ == "__main__":
    main()
