"""One ranking from words, formulas and meaning, each weighed by the kind of query."""

import math
import sqlite3
from dataclasses import dataclass

import numpy as np

from porism.memory.recall import evidence
from porism.memory.recall.corpus import Corpus, Floats, Mask
from porism.memory.recall.evidence import WordEvidence
from porism.memory.recall.query import Query

# Below these, a cosine or a formula's likeness is chance.
_RELATED = 0.3
_ALIKE = 0.25
_CHANCE_COSINE = 0.1


@dataclass(frozen=True)
class _Weights:
    """Fitted to labelled queries on two vaults, then rounded."""

    words: float
    passage: float
    coverage: float
    title: float
    quotation: float
    brevity: float
    cited: float
    meaning: float = 0
    cited_meaning: float = 0


_WITHOUT_VECTORS = _Weights(
    words=0.35, passage=0.27, coverage=0.17, title=0.5, quotation=0.25, brevity=0.12, cited=0.08
)
_WITH_VECTORS = _Weights(
    words=0.05, passage=0.08, coverage=0.2, title=0.25, quotation=0.4, brevity=0.12, cited=0.04, meaning=0.4,
    cited_meaning=0.27,
)  # fmt: skip


@dataclass
class Ranking:
    scores: Floats
    """For each note; 0 if it does not match."""
    passages: Floats
    """For choosing among the passages of one note."""
    words: WordEvidence
    coverage: Floats
    formulas: Floats
    cosines: Floats | None


def rank(db: sqlite3.Connection, corpus: Corpus, query: Query, allowed: Mask, cosines: Floats | None) -> Ranking:
    """`cosines` are those of the passages, if there are vectors."""
    words = evidence.weigh_words(db, corpus, query)
    likeness = evidence.weigh_formulas(db, corpus, query, allowed)
    formulas, passages = corpus.best(likeness), words.passages + 0.5 * words.held**2
    coverage = np.zeros(corpus.size)
    np.maximum.at(coverage, corpus.note_of_stretch, words.has.sum(axis=0) / max(len(query.units), 1))
    matched = (formulas >= _ALIKE) | ((words.notes > 0) & (bool(query.units) or not query.patterns))
    weights = _WITHOUT_VECTORS if cosines is None else _WITH_VECTORS
    prose = (
        weights.words * words.notes
        + weights.passage * corpus.best(words.passages)
        + weights.coverage * coverage
        + weights.title * corpus.best(words.titled) ** 2
        + weights.quotation * _quotation(corpus, words)
        # What a matching note cites is often what was meant: the definition it uses, the lemma it follows from.
        + weights.cited * np.minimum(corpus.cited_by(words.notes), 3 * words.notes)
    )
    if cosines is not None:
        # A passage that is waiting for its vector is taken to mean what its words say.
        cosines = np.where(np.isnan(cosines), 0.2 + 0.6 * words.held, cosines)
        passages = passages + 0.5 * cosines
        cosines = corpus.best(cosines)
        meant = np.maximum(cosines - _CHANCE_COSINE, 0)
        cited = np.clip(corpus.cited_by(meant), meant, 2 * meant)
        prose += weights.meaning * meant + weights.cited_meaning * cited
        matched |= cosines >= _RELATED
    prose *= 1 + weights.brevity * corpus.brevity
    # In a long statement the formulas are incidental; beside a word or two they are the question.
    share = min(query.formula_share**1.5, 0.98)
    scores = (share * formulas + (1 - share) * prose) * corpus.weight * (allowed & matched)
    coverage = (1 - query.formula_share) * coverage + query.formula_share * formulas
    return Ranking(scores, share * likeness + (1 - share) * passages, words, coverage, formulas, cosines)


def _quotation(corpus: Corpus, words: WordEvidence) -> Floats:
    """Near 1 for the one note that has the query word for word, as with an id or a quotation. Less if many do."""
    quoted: Floats = corpus.best(words.held) ** 8
    return quoted / math.sqrt(max(1, int(np.count_nonzero(quoted > 0.5))))
