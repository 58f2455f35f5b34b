"""The inverted index: for each term, the passages that hold it.

FTS5 scores one row at a time, so a query with a few common words takes longer than a whole recall may, and it cannot
say which words matched. Here a term's list is one array. Terms are hashed, and filed in buckets by their hash.
"""

import sqlite3
import zlib
from array import array
from collections import Counter
from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from porism.memory.recall.database import Damaged

SCHEMA = """
CREATE TABLE postings(bucket INTEGER, checksum INTEGER, data BLOB);
CREATE INDEX postings_by_bucket ON postings(bucket);
"""
POSTING = np.dtype([("term", "<u4"), ("note", "<u4"), ("passage", "<u4"), ("count", "u1")])
_BUCKETS = 4096
# A row shorter than this takes further postings, so that many small edits do not scatter a bucket.
_SMALL_ROW = 2000

Postings = NDArray[np.void]


def hashes(terms: Iterable[str]) -> list[int]:
    return list(map(zlib.crc32, map(str.encode, terms)))


class Batch:
    """Postings on their way to the database."""

    def __init__(self) -> None:
        self._terms, self._counts = array("I"), array("I")
        self._passages: list[tuple[int, int, int]] = []

    def __len__(self) -> int:
        return len(self._terms)

    def add(self, note: int, passage: int, counts: Counter[str]) -> None:
        self._terms.extend(hashes(counts))
        self._counts.extend(counts.values())
        self._passages.append((note, passage, len(counts)))

    def write(self, db: sqlite3.Connection) -> None:
        """Store the postings, and start again."""
        if not self._terms:
            return
        notes, passages, sizes = np.array(self._passages).T
        rows = np.empty(len(self), POSTING)
        rows["term"], rows["count"] = self._terms, np.minimum(self._counts, 255)
        rows["note"], rows["passage"] = np.repeat(notes, sizes), np.repeat(passages, sizes)
        buckets = (rows["term"] % _BUCKETS).astype(np.uint16)
        data, sizes = rows[np.argsort(buckets, kind="stable")].tobytes(), np.bincount(buckets) * POSTING.itemsize
        ends = np.cumsum(sizes)
        for bucket in np.flatnonzero(sizes).tolist():
            _append(db, bucket, data[ends[bucket] - sizes[bucket] : ends[bucket]])
        del self._terms[:], self._counts[:], self._passages[:]


def _append(db: sqlite3.Connection, bucket: int, data: bytes) -> None:
    last = db.execute(
        "SELECT rowid, checksum, data FROM postings "
        "WHERE rowid = (SELECT max(rowid) FROM postings WHERE bucket = ?) AND length(data) < ?",
        (bucket, _SMALL_ROW),
    ).fetchone()
    if last:
        data = _checked(last[1], last[2]) + data
        db.execute("UPDATE postings SET checksum = ?, data = ? WHERE rowid = ?", (zlib.crc32(data), data, last[0]))
    else:
        db.execute("INSERT INTO postings VALUES (?, ?, ?)", (bucket, zlib.crc32(data), data))


def _checked(checksum: int, data: object) -> bytes:
    if not isinstance(data, bytes) or zlib.crc32(data) != checksum:
        raise Damaged
    return data


def _bucket(db: sqlite3.Connection, bucket: int) -> Postings:
    rows = db.execute("SELECT checksum, data FROM postings WHERE bucket = ?", (bucket,))
    return np.frombuffer(b"".join([_checked(*row) for row in rows]), POSTING)


def lookup(db: sqlite3.Connection, term: str) -> Postings:
    """The postings of a term. Those of deleted notes linger until `sweep`."""
    (wanted,) = hashes([term])
    rows = _bucket(db, wanted % _BUCKETS)
    return rows.take(np.flatnonzero(rows["term"] == wanted))


def sweep(db: sqlite3.Connection) -> None:
    """Drop the postings of notes that are gone."""
    living = np.array([note for (note,) in db.execute("SELECT id FROM notes")], dtype=np.int64)
    alive = np.zeros(living.max(initial=0) + 2, dtype=bool)
    alive[living] = True
    for (bucket,) in db.execute("SELECT DISTINCT bucket FROM postings").fetchall():
        rows = _bucket(db, bucket)
        db.execute("DELETE FROM postings WHERE bucket = ?", (bucket,))
        if data := rows[alive.take(rows["note"], mode="clip")].tobytes():
            _append(db, bucket, data)
