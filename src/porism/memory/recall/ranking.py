"""One ranking from words, formulas and meaning, each weighed by the kind of query."""

import sqlite3
from dataclasses import dataclass

import numpy as np

from porism.memory.recall import evidence
from porism.memory.recall.corpus import Corpus, Floats, Mask
from porism.memory.recall.evidence import WordEvidence
from porism.memory.recall.query import Query


@dataclass
class Ranking:
    scores: Floats
    """For each note; 0 if it does not match."""
    passages: Floats
    """For choosing among the passages of one note."""
    words: WordEvidence
    formulas: Floats
    cosines: Floats | None


def rank(db: sqlite3.Connection, corpus: Corpus, query: Query, allowed: Mask, cosines: Floats | None) -> Ranking:
    words = evidence.weigh_words(db, corpus, query)
    likeness = evidence.weigh_formulas(db, corpus, query, allowed)
    formulas = corpus.best(likeness)
    prose = 0.7 * words.notes + 0.3 * corpus.best(words.passages)
    passages = words.passages
    if cosines is not None:
        cosines = np.nan_to_num(cosines)
        passages = passages + cosines
        cosines = corpus.best(cosines)
        prose = 0.5 * prose + 0.5 * cosines
    share = query.formula_share
    scores = (share * formulas + (1 - share) * prose) * corpus.weight * allowed
    return Ranking(scores, share * likeness + (1 - share) * passages, words, formulas, cosines)
