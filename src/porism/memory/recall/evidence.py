"""How well each note and passage matches a query's words, and its formulas."""

import math
import sqlite3
from dataclasses import dataclass

import numpy as np

from porism.memory.recall import formulas, words
from porism.memory.recall.corpus import Corpus, Floats, Mask, top
from porism.memory.recall.query import Query

_CANDIDATES = 70
_MAX_RUNS = 16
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
    """For each unit of the query, the stretches of notes that have it, as written or through a synonym."""
    holders: dict[str, int]
    """The number of notes with each term."""
    rarity: dict[str, float]


def weigh_words(db: sqlite3.Connection, corpus: Corpus, query: Query) -> WordEvidence:
    passages, held, shared = np.zeros((3, len(corpus.note)))
    has = np.zeros((len(query.units), len(corpus.note_of_stretch)), dtype=bool)
    found = WordEvidence(np.zeros(corpus.size), passages, held, shared, has, {}, {})
    possible, whole, own_terms = 1e-9, 1e-9, 0
    for term, asked in sorted(query.terms.items(), key=lambda item: item[1].synonym):
        notes, in_notes, places, in_passages, stretches = corpus.matches(db, words.key(term))
        found.holders[term] = len(notes)
        worth = found.rarity[term] = rarity(len(notes), corpus.size)
        if asked.synonym:
            worth = min(worth, sum(found.rarity[query.units[unit].term] for unit in asked.covers) or worth)
        else:
            possible += asked.weight * worth * bool(len(notes))
            whole += asked.weight * worth
            own_terms += 1
            np.add.at(held, places, asked.weight * worth)
            np.add.at(shared, places, 1.0)
        np.add.at(found.notes, notes, asked.weight * worth * in_notes)
        np.add.at(passages, places, asked.weight * worth * in_passages)
        for unit in asked.covers:
            has[unit] |= stretches
    possible = max(possible, found.notes.max(initial=0))
    found.notes /= possible
    passages /= possible
    held /= whole
    found.titled = np.minimum(shared * corpus.title_share, 1) * shared / max(own_terms, 1)
    return found


def weigh_formulas(db: sqlite3.Connection, corpus: Corpus, query: Query, allowed: Mask) -> Floats:
    """For each passage, its likeness to the query's formulas, from 0 to 1. Longer formulas count for more."""
    scores = np.zeros(len(corpus.note))
    total = sum(len(readings[0].bare) for readings in query.patterns)
    for readings in query.patterns:
        share = len(readings[0].bare) / total
        effort = share * min(1.0, 1.5 * query.formula_share)
        runs = max(3, math.ceil(_MAX_RUNS * effort))
        terms = {term: 1.0 for pattern in readings for term in pattern.telling_runs(runs)}
        terms |= {term: _WHOLE_FORMULA for pattern in readings for term in formulas.whole_keys(pattern.bare)}
        hints = np.zeros(len(corpus.note))
        for term, weight in terms.items():
            places, _ = corpus.lookup(db, term)
            np.add.at(hints, places, weight * rarity(len(places), len(hints)))
        for place in top(hints * allowed[corpus.note], 10 + math.ceil(_CANDIDATES * effort)).tolist():
            written = corpus.passage(db, place).formulas
            scores[place] += share * max(pattern.locate(written)[0] for pattern in readings)
    return scores
