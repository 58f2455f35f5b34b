"""The tables of the index, and how a note goes in and out of them."""

import json
import os
import re
import sqlite3
import unicodedata
import zlib
from dataclasses import dataclass
from typing import Any

import numpy as np

from porism.memory import layout
from porism.memory.recall import postings
from porism.memory.recall.database import Damaged, renew_identity
from porism.memory.recall.passages import Role
from porism.memory.recall.reading import Reading, count_terms, vector_key

# In the file's name. Raise it whenever the tables, or the terms made from a text, change.
VERSION = 1
SCHEMA = f"""
CREATE TABLE notes(
    id INTEGER PRIMARY KEY AUTOINCREMENT, path BLOB UNIQUE, stamp TEXT, digest TEXT, kind TEXT, title TEXT, tags TEXT,
    aliases TEXT, hidden INTEGER, operator TEXT, updated TEXT, problem TEXT, definitions TEXT, shapes BLOB, cites BLOB
);
CREATE TABLE facts(note INTEGER PRIMARY KEY, facts TEXT);
CREATE TABLE passages(note INTEGER, number INTEGER, checksum INTEGER, content BLOB, PRIMARY KEY (note, number));
CREATE TABLE links(note INTEGER, name TEXT, target TEXT, anchor TEXT, label TEXT, embed INTEGER, line INTEGER);
CREATE INDEX links_by_note ON links(note);
CREATE INDEX links_by_name ON links(name);
CREATE TABLE changes(id INTEGER PRIMARY KEY AUTOINCREMENT, note INTEGER);
{postings.SCHEMA}
"""
SHAPE = np.dtype([("role", "u1"), ("length", "<u4"), ("vector", "<i8")])
_SWEEP_AFTER = 200
_SURROGATE = re.compile(r"[\ud800-\udfff]")


@dataclass(frozen=True)
class StoredPassage:
    role: Role
    line: int
    heading: str
    text: str
    gist: str
    formulas: dict[str, int]


def storable(text: str) -> str:
    """`text` without the lone surrogates that stand for the bytes of an undecodable file name."""
    return text if text.isascii() else _SURROGATE.sub("\ufffd", text)


def add(db: sqlite3.Connection, batch: postings.Batch, path: str, state: tuple[str, str, str], note: Reading) -> None:
    """Store a note with its stamp, digest and macro definitions. Its postings wait in `batch`."""
    stamp, digest, definitions = state
    names = [link_name(link.target) for link in note.links]
    cites = np.array(postings.hashes(set(names) - {""}), dtype="<u4").tobytes()
    texts = (note.kind, note.title, "\n".join(note.tags), "\n".join(note.aliases))
    row = (os.fsencode(path), stamp, digest, *map(storable, texts), note.hidden, storable(note.operator), note.updated)
    inserted = db.execute(
        "INSERT INTO notes VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, NULL, ?)",
        (*row, storable(note.problem), definitions, cites),
    )
    number, shapes = inserted.lastrowid or 0, []
    for place, passage in enumerate(note.passages):
        counts, length = count_terms(passage, note.title)
        batch.add(number, place, counts)
        shapes.append((passage.role, length, vector_key(passage.gist)))
        fields = [passage.role, passage.line, passage.heading, passage.text, passage.gist, passage.formulas]
        content = json.dumps(fields, ensure_ascii=False).encode(errors="replace")
        db.execute("INSERT INTO passages VALUES (?, ?, ?, ?)", (number, place, zlib.crc32(content), content))
    db.execute("UPDATE notes SET shapes = ? WHERE id = ?", (np.array(shapes, SHAPE).tobytes(), number))
    if note.facts:
        db.execute("INSERT INTO facts VALUES (?, ?)", (number, json.dumps(note.facts)))
    db.executemany(
        "INSERT INTO links VALUES (?, ?, ?, ?, ?, ?, ?)",
        [(number, n, k.target, k.anchor, k.label, k.embed, k.line) for n, k in zip(names, note.links, strict=True)],
    )


def link_name(target: str) -> str:
    """What a link's target and the path of the note it means have in common."""
    return fold_path(layout.stem_of(target.replace("\\", "/")))


def fold_path(path: str) -> str:
    return (path if path.isascii() else unicodedata.normalize("NFC", storable(path))).casefold()


def remove(db: sqlite3.Connection, note: int) -> None:
    db.execute("DELETE FROM notes WHERE id = ?", (note,))
    for table in ("facts", "passages", "links"):
        db.execute(f"DELETE FROM {table} WHERE note = ?", (note,))
    db.execute("INSERT INTO changes VALUES (NULL, ?)", (note,))


def restamp(db: sqlite3.Connection, note: int, stamp: str) -> None:
    db.execute("UPDATE notes SET stamp = ? WHERE id = ?", (stamp, note))
    db.execute("INSERT INTO changes VALUES (NULL, ?)", (note,))


def tidy(db: sqlite3.Connection, notes: int) -> None:
    """Once half as many notes have changed as there are, drop what they left behind."""
    if db.execute("SELECT count(*) FROM changes").fetchone()[0] > _SWEEP_AFTER + notes / 2:
        postings.sweep(db)
        db.execute("DELETE FROM changes")
        renew_identity(db)


def passage(db: sqlite3.Connection, note: int, number: int) -> StoredPassage:
    row = db.execute("SELECT checksum, content FROM passages WHERE note = ? AND number = ?", (note, number)).fetchone()
    if not row or not isinstance(row[1], bytes) or zlib.crc32(row[1]) != row[0]:
        raise Damaged
    return StoredPassage(*json.loads(row[1]))


def facts(db: sqlite3.Connection, note: int) -> dict[str, Any]:
    row = db.execute("SELECT facts FROM facts WHERE note = ?", (note,)).fetchone()
    try:
        return dict(json.loads(row[0])) if row else {}
    except (ValueError, TypeError) as error:
        raise Damaged from error
