"""How well each note and passage matches a query's words, and its formulas."""

import math
import sqlite3
from dataclasses import dataclass

import numpy as np

from porism.memory.recall import formulas
from porism.memory.recall.corpus import Corpus, Floats, Mask, Places, top
from porism.memory.recall.query import Query

_SATURATION = 1.0
_FORMULA_CANDIDATES = 120
_MAX_FORMULA_TERMS = 40
_WHOLE_FORMULA = 4.0


def rarity(holders: int, total: int) -> float:
    return math.log(1 + (total - holders + 0.5) / (holders + 0.5))


@dataclass
class WordEvidence:
    notes: Floats
    """BM25F, as a share of what a note with every term would get."""
    passages: Floats
    """The same for each passage."""
    held: Floats
    """For each passage, the share of the query's own terms that it has, the rare ones counting most."""
    titled: Floats
    """For each passage that is a title or alias, how nearly it is the query."""
    has: Mask
    """For each unit of the query, the notes that have it, as written or through a synonym."""
    holders: dict[str, int]
    """The number of notes with each term."""
    rarity: dict[str, float]


def weigh_words(db: sqlite3.Connection, corpus: Corpus, query: Query) -> WordEvidence:
    passages, held, shared = np.zeros((3, len(corpus.note)))
    has = np.zeros((len(query.units), corpus.size), dtype=bool)
    found = WordEvidence(np.zeros(corpus.size), passages, held, shared, has, {}, {})
    possible, whole, own_terms = 1e-9, 1e-9, 0
    for term, asked in sorted(query.terms.items(), key=lambda item: item[1].synonym):
        places, counts = corpus.lookup(db, term)
        notes, in_notes = _by_note(corpus.note[places], counts * corpus.in_note[places])
        found.holders[term] = len(notes)
        worth = found.rarity[term] = rarity(len(notes), corpus.size)
        if asked.synonym:
            worth = min(worth, sum(found.rarity[query.units[unit].term] for unit in asked.covers) or worth)
        else:
            possible += asked.weight * worth * bool(len(notes))
            whole += asked.weight * worth
            own_terms += 1
            held[places] += asked.weight * worth
            shared[places] += 1
        in_passages = counts * corpus.in_passage[places]
        found.notes[notes] += asked.weight * worth * in_notes / (in_notes + _SATURATION)
        passages[places] += asked.weight * worth * in_passages / (in_passages + _SATURATION)
        for unit in asked.covers:
            has[unit][notes] = True
    possible = max(possible, found.notes.max(initial=0))
    found.notes /= possible
    passages /= possible
    held /= whole
    found.titled = np.minimum(shared * corpus.title_share, 1) * shared / max(own_terms, 1)
    return found


def _by_note(notes: Places, values: Floats) -> tuple[Places, Floats]:
    """Each note once, with the sum of its values. The postings of a note stand together."""
    if not len(notes):
        return notes, values
    starts = np.flatnonzero(np.concatenate(([True], notes[1:] != notes[:-1])))
    return notes[starts], np.add.reduceat(values, starts)


def weigh_formulas(db: sqlite3.Connection, corpus: Corpus, query: Query, allowed: Mask) -> Floats:
    """For each passage, its likeness to the query's formulas, from 0 to 1. Longer formulas count for more."""
    scores = np.zeros(len(corpus.note))
    total = sum(len(readings[0].bare) for readings in query.patterns)
    for readings in query.patterns:
        share = len(readings[0].bare) / total
        hints = np.zeros(len(corpus.note))
        for term in _telling_terms(readings, math.ceil(_MAX_FORMULA_TERMS * share)):
            places, _ = corpus.lookup(db, term)
            hints[places] += rarity(len(places), len(hints)) * (_WHOLE_FORMULA if term[0] in "=~" else 1)
        for place in top(hints * allowed[corpus.note], math.ceil(_FORMULA_CANDIDATES * share)).tolist():
            written = list(corpus.passage(db, place).formulas)
            scores[place] += share * max(pattern.locate(written)[0] for pattern in readings)
    return scores


def _telling_terms(readings: list[formulas.Pattern], limit: int) -> list[str]:
    """The terms for the whole formula, and the runs with the most different symbols."""
    terms = {term for pattern in readings for term in formulas.terms(pattern.formula)}
    chosen = [term for term in terms if term[0] in "=~"]
    for mark in "$#":
        runs = sorted((term for term in terms if term[0] == mark), key=lambda run: (-len(set(run)), run))
        chosen += runs[: max(limit // 2, 2)]
    return sorted(chosen)
