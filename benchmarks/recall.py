"""Recall@3 and the `weak` flag on a vault with labelled queries, through the shipped ranking.

    python -m benchmarks.recall VAULT QUERIES.jsonl... [--vectors] [--misses]

VAULT is a folder or a tar archive. A query row has `query`, `kind`, `relevant` (paths; empty if the vault has no
answer) and perhaps `exclude` (paths to drop from the results first).
"""

import argparse
import json
import os
import statistics
import tarfile
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from porism.memory.recall.index import NoteIndex


@contextmanager
def unpacked(vault: Path) -> Iterator[Path]:
    if vault.is_dir():
        yield vault
        return
    with tempfile.TemporaryDirectory() as folder, tarfile.open(vault) as archive:
        archive.extractall(folder, filter="data")
        inside = list(Path(folder).iterdir())
        yield inside[0] if len(inside) == 1 else Path(folder)


def read_queries(path: Path) -> list[dict]:
    return [json.loads(line) for line in path.read_text(encoding="utf-8").split("\n") if line.strip()]


def measure(index: NoteIndex, rows: list[dict], *, misses: bool) -> None:
    recalls, flags, times = defaultdict(list), defaultdict(list), defaultdict(list)
    for row in rows:
        kind, relevant, exclude = row["kind"], set(row["relevant"]), row.get("exclude", [])
        found = index.recall(row["query"])
        best = [match.path for match in found.matches if match.path not in exclude][:3]
        flags[kind].append(found.weak)
        times[kind].append(found.elapsed_ms)
        if relevant:
            recalls[kind].append(len(relevant & set(best)) / min(3, len(relevant)))
        if misses and (found.weak == bool(relevant) or (relevant and not relevant & set(best))):
            print(
                f"  {kind}, weak={found.weak}: {row['query'][:150]}\n    wanted {sorted(relevant)}\n    found  {best}"
            )
    print(f"{'kind':20}{'rows':>6}{'Recall@3':>10}{'weak':>7}{'median ms':>11}")
    for kind in sorted(flags):
        recall = f"{statistics.mean(recalls[kind]):.2f}" if recalls[kind] else "-"
        weak = statistics.mean(flags[kind])
        print(f"{kind:20}{len(flags[kind]):6}{recall:>10}{weak:7.0%}{statistics.median(times[kind]):11.1f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("vault", type=Path)
    parser.add_argument("queries", type=Path, nargs="+")
    parser.add_argument("--vectors", action="store_true", help="make vectors first; they stay in the usual cache")
    parser.add_argument("--misses", action="store_true", help="print each miss and each wrong flag")
    arguments = parser.parse_args()
    with unpacked(arguments.vault) as root, tempfile.TemporaryDirectory() as empty_cache:
        if not arguments.vectors:
            os.environ["PORISM_CACHE_DIR"] = empty_cache
        with NoteIndex(root) as index:
            report = index.update(vectors=arguments.vectors)
            if report.vector_problem:
                raise SystemExit(report.vector_problem)
            print(f"{report.notes} notes, {report.embedded} new vectors, {report.elapsed_ms / 1000:.1f} s")
            for path in arguments.queries:
                print(path.name)
                measure(index, read_queries(path), misses=arguments.misses)


if __name__ == "__main__":
    main()
