"""The inverted index: for each term, the passages that hold it.

FTS5 scores one row at a time, so a query with a few common words takes longer than a whole recall may, and it cannot
say which words matched. Here a term's list is one array. A term is a 32-bit key, filed in one of 4,096 buckets.
"""

import sqlite3
import zlib
from array import array
from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from porism.memory.recall import formulas
from porism.memory.recall.database import Damaged

SCHEMA = """
CREATE TABLE postings(bucket INTEGER, checksum INTEGER, data BLOB);
CREATE INDEX postings_by_bucket ON postings(bucket);
"""
POSTING = np.dtype([("term", "<u4"), ("note", "<u4"), ("passage", "<u4"), ("count", "u1")])
BATCH_SIZE = 1_000_000
_BUCKET_SHIFT = 20
# A row shorter than this takes further postings, so that many small edits do not scatter a bucket.
_SMALL_ROW = 2000

Postings = NDArray[np.void]


class Batch:
    """Postings on their way to the database."""

    def __init__(self) -> None:
        self._keys = array("I")
        self._formulas: list[str] = []
        self._passages: list[tuple[int, int, int, int]] = []
        self.size = 0

    def add(self, note: int, passage: int, keys: list[int], codes: Iterable[str]) -> None:
        """A passage with the key of each word in it, and the code of each formula."""
        text, before = formulas.bare("\n".join(codes)) + "\n", len(self._keys)
        self._keys.fromlist(keys)
        for formula in text.split():
            if len(formula) >= formulas.SHORTEST:
                self._keys.extend(formulas.whole_keys(formula))
        self._formulas.append(text)
        self._passages.append((note, passage, len(self._keys) - before, len(text)))
        self.size += len(keys) + 2 * len(text)

    def write(self, db: sqlite3.Connection) -> None:
        """Store the postings, and start again."""
        if not self._passages:
            return
        rows = self._rows()
        sizes = np.bincount(rows["term"] >> _BUCKET_SHIFT) * POSTING.itemsize
        data, ends = rows.tobytes(), np.cumsum(sizes)
        for bucket in np.flatnonzero(sizes).tolist():
            _append(db, bucket, data[ends[bucket] - sizes[bucket] : ends[bucket]])
        self._keys, self._formulas, self._passages, self.size = array("I"), [], [], 0

    def _rows(self) -> Postings:
        """Ordered by term, and then by passage."""
        notes, passages, sizes, lengths = np.array(self._passages).T
        places = np.arange(len(notes), dtype=np.uint64)
        pairs = [np.array(self._keys, dtype=np.uint64) << 32 | np.repeat(places, sizes)]
        owners = np.repeat(places, lengths)
        for starts, keys in formulas.run_keys("".join(self._formulas)):
            pairs.append(keys.astype(np.uint64) << 32 | owners[starts])
        distinct, counts = np.unique(np.concatenate(pairs), return_counts=True)
        rows, place = np.empty(len(distinct), POSTING), distinct.astype(np.uint32)
        rows["term"], rows["count"] = distinct >> 32, np.minimum(counts, 255)
        rows["note"], rows["passage"] = notes[place], passages[place]
        return rows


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


def lookup(db: sqlite3.Connection, term: int) -> Postings:
    """The postings of a term. Those of deleted notes linger until `sweep`."""
    rows = _bucket(db, term >> _BUCKET_SHIFT)
    return rows.take(np.flatnonzero(rows["term"] == term))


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
