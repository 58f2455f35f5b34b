"""How many flawed calculations `false_equalities` flags, how many sound proofs, and how fast.

python -m benchmarks.equalities --traces bigbench_mistake_arithmetic.jsonl --opc opc_test.jsonl \\
    --proofnet proofnet_valid.jsonl --imo imo_proofbench_v2.csv --show

Labels say whether a proof is right, not whether it holds a false equality, so read what `--show` prints.
"""

import argparse
import csv
import json
import time
from collections.abc import Iterator
from pathlib import Path

from porism.exact.equalities.finding import MAX_CHARACTERS, false_equalities

HOSTILE = {
    "tower": r"$9^{9^{9^9}} = 1$ ",
    "brackets": "(",
    "brackets and signs": "(1=",
    "one chain": "1+1=",
    "one sum": "1+",
    "digits": "9",
    "dollars": "$1=2",
    "excused": "mod p, so 1+1=3.\n",
}


def rows(path: Path) -> list[dict]:
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file)) if path.suffix == ".csv" else [json.loads(line) for line in file]


def groups(options: argparse.Namespace) -> Iterator[tuple[str, bool, list[str]]]:
    """Each group's name, whether it is labelled sound, and its texts."""
    for sound in (False, True):
        if options.traces:
            chosen = [row for row in rows(options.traces) if (row["mistake_index"] is None) == sound]
            yield f"{'clean' if sound else 'flawed'} traces", sound, ["\n".join(row["steps"]) for row in chosen]
        if options.opc:
            label = "correct" if sound else "incorrect"
            yield f"{label} OPC proofs", sound, [row["proof"] for row in rows(options.opc) if row["label"] == label]
    if options.proofnet:
        yield "ProofNet proofs", True, [row["nl_proof"] for row in rows(options.proofnet)]
    if options.imo:
        yield "IMO-ProofBench proofs", True, [row["Solution"] for row in rows(options.imo)]


def hostile_texts() -> Iterator[tuple[str, str]]:
    for name, unit in HOSTILE.items():
        yield name, unit * (MAX_CHARACTERS // len(unit))
    yield "distinct sums", "".join(f"So {n}+1={n + 1}.\n" for n in range(60_000))
    yield "large powers", "".join(f"$3^{{{n}}}/7^{{20000}} = 3^{{{n}}}/7^{{20000}}$, " for n in range(30_000, 50_000))
    yield "long series", "".join(rf"$\sum_{{k=1}}^{{{n}}} 1/k = 1$, " for n in range(10**6, 10**6 + 30_000))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    for name in ("traces", "opc", "proofnet", "imo"):
        parser.add_argument(f"--{name}", type=Path)
    parser.add_argument("--show", action="store_true", help="print the findings in texts labelled sound")
    parser.add_argument("--hostile", action="store_true", help="time texts of 1 MB made to be slow")
    options = parser.parse_args()
    for name, sound, texts in groups(options):
        started = time.process_time()
        found = [false_equalities(text) for text in texts]
        each = (time.process_time() - started) / len(texts) * 1000
        print(f"{name}: {sum(map(bool, found))} of {len(texts)} flagged, {each:.1f} ms of CPU each")
        for number, findings in enumerate(found if sound and options.show else []):
            for finding in findings:
                print(f"  text {number}, line {finding.line}: {finding.message}")
    for name, text in hostile_texts() if options.hostile else ():
        started = time.process_time()
        count = len(false_equalities(text))
        print(f"{name}: {count} findings, {time.process_time() - started:.1f} s of CPU", flush=True)


if __name__ == "__main__":
    main()
