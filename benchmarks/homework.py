"""How many first-year exercises the exact engine decides, and whether it decides any wrongly.

python -m benchmarks.homework [FILE]

Each line of the file is a label, a bar and a statement. T is true, F false, and U must be unknown. With t or f,
unknown is not listed. `homework_tuned.txt` holds the long list that the engine was tuned on.
"""

import argparse
import statistics
import time
from collections import Counter
from pathlib import Path

from porism.exact.engine import decide

VERDICTS = {"T": "proved", "F": "refuted", "U": "unknown"}


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    default = Path(__file__).with_suffix(".txt")
    parser.add_argument("data", type=Path, nargs="?", default=default, help="labelled statements")
    lines = parser.parse_args().data.read_text(encoding="utf-8").splitlines()

    outcomes, times = Counter(), []
    for label, statement in (line.split("|", 1) for line in lines if line and not line.startswith("#")):
        start = time.perf_counter()
        decision = decide(statement)
        times.append(time.perf_counter() - start)
        right = decision.verdict == VERDICTS[label.upper()]
        outcomes[outcome := "right" if right else "unknown" if decision.verdict == "unknown" else "wrong"] += 1
        if outcome == "wrong" or (not right and label.isupper()):
            print(f"{outcome}: {statement}\n    {decision.reason or decision.reading}", flush=True)
    print(f"{len(times)} statements: {dict(outcomes)}; median {statistics.median(times):.2f} s")


if __name__ == "__main__":
    main()
