"""Time and memory of recall on a large vault, without vectors, through the real command.

    python -m benchmarks.recall_speed VAULT QUERIES.jsonl [--copies 10]

The vault (a folder or a tar archive) is copied first, because one note is edited. Needs Linux or macOS.
"""

import argparse
import json
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from pathlib import Path

from benchmarks.recall import read_queries, unpacked
from porism.memory.layout import index_folder
from porism.memory.recall.index import NoteIndex


def run(label: str, *arguments: object) -> str:
    started = time.perf_counter()
    with subprocess.Popen([sys.executable, "-m", "porism", *map(str, arguments)], stdout=subprocess.PIPE) as process:
        output = process.stdout.read().decode()
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"{label} failed.")
    megabytes = usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    elapsed, cpu = time.perf_counter() - started, usage.ru_utime + usage.ru_stime
    print(f"{label}: {elapsed:.2f} s, {cpu:.2f} s of CPU, {megabytes:.0f} MB")
    return output


def measure(root: Path, queries: Path) -> None:
    rows = read_queries(queries)
    run("first index", "recall", rows[0]["query"], "--vault", root, "--json")
    print(f"index on disk: {sum(file.stat().st_size for file in index_folder(root).iterdir()) / 2**20:.0f} MB")
    for row in rows[1:4]:
        run("whole command", "recall", row["query"], "--vault", root, "--json")
    answers = run("batch", "recall", "--batch", queries, "--vault", root).split("\n")
    times = defaultdict(list)
    for row, answer in zip(rows, answers, strict=False):
        for kind in ("all", row["kind"]):
            times[kind].append(json.loads(answer)["elapsed_ms"])
    for kind, values in times.items():
        tail = sorted(values)[int(0.95 * len(values))]
        print(f"warm query, {kind}: median {statistics.median(values):.1f} ms, 95th percentile {tail:.1f} ms")
    with NoteIndex(root) as index:
        started = time.perf_counter()
        notes = index.notes()
        print(f"listing {len(notes)} notes in a new process: {time.perf_counter() - started:.2f} s")
        for word in ("quokka", "wombat", "numbat"):
            with (root / notes[0].path).open("a", encoding="utf-8") as note:
                note.write(f"\n{word}\n")
            found = index.recall(word)
            assert found.matches[0].path == notes[0].path
            print(f"query after an edit: {found.elapsed_ms:.1f} ms")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("vault", type=Path)
    parser.add_argument("queries", type=Path)
    parser.add_argument("--copies", type=int, default=1, help="measure a vault this many times as large")
    arguments = parser.parse_args()
    with unpacked(arguments.vault) as source, tempfile.TemporaryDirectory() as scratch:
        os.environ["PORISM_CACHE_DIR"] = str(Path(scratch) / "cache")
        for copy in range(arguments.copies):
            shutil.copytree(source, Path(scratch) / "vault" / str(copy))
        measure(Path(scratch) / "vault", arguments.queries)


if __name__ == "__main__":
    main()
