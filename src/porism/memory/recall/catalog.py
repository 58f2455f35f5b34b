"""The list of indexed notes, kept in memory and in step with the database, whoever writes to it."""

import os
import sqlite3
import zlib
from typing import NamedTuple

from porism.memory import layout
from porism.memory.recall.database import Damaged, get_meta
from porism.memory.recall.store import SHAPE, link_name

_COLUMNS = "id, path, stamp, digest, kind, title, tags, aliases, hidden, operator, updated, problem, definitions"
_KIND_WEIGHTS = {"theorem-index": 0.7, "episode-index": 0.4}


class Entry(NamedTuple):
    id: int
    path: str
    stamp: str
    digest: str
    kind: str
    title: str
    tags: str
    """One a line, like `aliases`."""
    aliases: str
    hidden: bool
    operator: str
    updated: str
    problem: str
    definitions: str
    """The formulas in which the note defines macros."""
    shapes: bytes
    """The role, length and vector key of each passage."""
    cites: bytes
    """Hashes of the names it links to."""
    name: int
    """The hash of its own name."""
    archived: bool
    weight: float


def _entry(row: tuple) -> Entry:  # type: ignore[type-arg]
    number, raw, *fields = row
    if not (isinstance(raw, bytes) and isinstance(row[-2], bytes) and isinstance(row[-1], bytes)):
        raise Damaged
    if len(row[-2]) % SHAPE.itemsize or len(row[-1]) % 4:
        raise Damaged
    path = os.fsdecode(raw)
    archived = layout.is_archived(path)
    weight = _KIND_WEIGHTS.get(row[4], 1.0) * (0.5 if archived or layout.is_sync_copy(path) else 1)
    return Entry._make((number, path, *fields, zlib.crc32(link_name(path).encode()), archived, weight))


class Catalog:
    def __init__(self) -> None:
        self.by_path: dict[str, Entry] = {}
        self.by_id: dict[int, Entry] = {}
        self.revision = 0
        """Rises whenever an entry does change."""
        self._identity = ""
        self._last_note = self._last_change = 0

    def follow(self, db: sqlite3.Connection) -> None:
        """Take in what was written since the last call."""
        identity = get_meta(db, "identity")
        if not identity:
            raise Damaged
        if identity != self._identity:
            self.forget()
            self._identity = identity
        select = f"SELECT {_COLUMNS}, shapes, cites FROM notes"
        changes = db.execute("SELECT id, note FROM changes WHERE id > ? ORDER BY id", (self._last_change,)).fetchall()
        rows = db.execute(f"{select} WHERE id > ?", (self._last_note,)).fetchall()
        for self._last_change, note in changes:
            if gone := self.by_id.pop(note, None):
                del self.by_path[gone.path]
                rows += db.execute(f"{select} WHERE id = ?", (note,))
        for entry in map(_entry, rows):
            self.by_id[entry.id] = self.by_path[entry.path] = entry
        if rows or changes:
            self._last_note = max(self._last_note, max(self.by_id, default=0))
            self.revision += 1

    def forget(self) -> None:
        self.by_path, self.by_id, self._identity = {}, {}, ""
        self._last_note = self._last_change = 0
        self.revision += 1
