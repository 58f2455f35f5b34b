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


def _rarity(holders: int, total: int) -> float:
    return math.log(1 + (total - holders + 0.5) / (holders + 0.5))


@dataclass
class WordEvidence:
    notes: Floats
    """BM25F, as a share of what a note with every term would get."""
    passages: Floats
    holders: dict[str, Places]
    """The passages that have each term."""
    rarity: dict[str, float]


def weigh_words(db: sqlite3.Connection, corpus: Corpus, query: Query) -> WordEvidence:
    found = WordEvidence(np.zeros(corpus.size), np.zeros(len(corpus.note)), {}, {})
    possible = 1e-9
    for term, asked in sorted(query.terms.items(), key=lambda item: bool(item[1].stands_for)):
        places, counts = corpus.lookup(db, term)
        in_notes = np.bincount(corpus.note[places], counts * corpus.in_note[places]) if len(places) else counts
        notes = np.flatnonzero(in_notes)
        found.holders[term], found.rarity[term] = places, _rarity(len(notes), corpus.size)
        rarity = found.rarity[term]
        if asked.stands_for:
            rarity = min(rarity, sum(found.rarity.get(query.units[unit].term, rarity) for unit in asked.stands_for))
        elif len(notes):
            possible += asked.weight * rarity
        in_notes, in_passages = in_notes[notes], counts * corpus.in_passage[places]
        found.notes[notes] += asked.weight * rarity * in_notes / (in_notes + _SATURATION)
        found.passages[places] += asked.weight * rarity * in_passages / (in_passages + _SATURATION)
    possible = max(possible, found.notes.max(initial=0))
    found.notes /= possible
    found.passages /= possible
    return found


def covered(corpus: Corpus, query: Query, words: WordEvidence, notes: Places) -> Mask:
    """For each of `notes`, which units of the query it has, as written or through a synonym."""
    rank = np.full(corpus.size, len(notes))
    rank[notes] = np.arange(len(notes))
    has = np.zeros((len(query.units), len(notes) + 1), dtype=bool)
    for term, asked in query.terms.items():
        if asked.covers:
            holders = rank[corpus.note[words.holders[term]]]
            for unit in asked.covers:
                has[unit, holders] = True
    return has[:, :-1].T


def weigh_formulas(db: sqlite3.Connection, corpus: Corpus, query: Query, allowed: Mask) -> Floats:
    """For each passage, its likeness to the query's formulas, from 0 to 1. Longer formulas count for more."""
    scores = np.zeros(len(corpus.note))
    total = sum(len(readings[0].bare) for readings in query.patterns)
    for readings in query.patterns:
        share = len(readings[0].bare) / total
        hints = np.zeros(len(corpus.note))
        for term in _telling_terms(readings, math.ceil(_MAX_FORMULA_TERMS * share)):
            places, _ = corpus.lookup(db, term)
            hints[places] += _rarity(len(places), len(hints)) * (_WHOLE_FORMULA if term[0] in "=~" else 1)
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
