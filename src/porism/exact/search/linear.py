"""Finds weights that make vectors add up to a target: any weights for some, and none negative for the others."""

from collections.abc import Hashable, Mapping, Sequence
from fractions import Fraction
from typing import Any, TypeVar

import numpy as np

from porism.exact.claims.surds import Rational
from porism.exact.search.clock import seconds

K = TypeVar("K", bound=Hashable)
Row = dict[int, Rational]
_TARGET = -1
_TOLERANCE = 1e-9


def _eliminate(column: int, pivot: Row, rows: Sequence[Row]) -> None:
    seconds()
    scale = 1 / Fraction(pivot[column])
    pivot.update({key: value * scale for key, value in pivot.items()})
    for row in rows:
        if row is not pivot and (times := row.get(column)):
            for key, value in pivot.items():
                if rest := row.get(key, 0) - times * value:
                    row[key] = rest
                else:
                    del row[key]


def exact_weights(
    signed: Sequence[Mapping[K, Rational]], unsigned: Sequence[Mapping[K, Rational]], target: Mapping[K, Rational]
) -> tuple[Row, Row] | None:
    """The non-zero weights of the `signed` vectors, all positive, and of the `unsigned`. Earlier vectors are preferred.

    Gaussian elimination removes the unsigned ones, and the first phase of the simplex method does the rest.
    """
    by_key: dict[K, Row] = {}
    for column, vector in [*enumerate([*signed, *unsigned]), (_TARGET, target)]:
        for key, value in vector.items():
            by_key.setdefault(key, {})[column] = value
    rows, solved = list(by_key.values()), []
    for column in range(len(signed), len(signed) + len(unsigned)):
        if holding := [row for row in rows if column in row]:
            _eliminate(column, pivot := min(holding, key=len), holding)
            rows = [row for row in rows if row and row is not pivot]
            solved.append((column, pivot))
    if (weights := _simplex(rows)) is None:
        return None
    found = dict(weights)
    for column, row in reversed(solved):
        found[column] = row.get(_TARGET, 0) - sum(value * found.get(key, 0) for key, value in row.items())
    return weights, {column - len(signed): found[column] for column, _ in solved if found[column]}


def _simplex(rows: list[Row]) -> Row | None:
    rows = [row if row.get(_TARGET, 0) >= 0 else {key: -value for key, value in row.items()} for row in rows]
    basis = [-2 - at for at in range(len(rows))]  # Negative numbers stand for the artificial variables.
    excess: Row = {}
    for key, value in (entry for row in rows for entry in row.items()):
        excess[key] = excess.get(key, 0) + value
    while excess.get(_TARGET):
        if (column := min((key for key, value in excess.items() if key >= 0 and value > 0), default=None)) is None:
            return None
        limits = [
            (Fraction(r.get(_TARGET, 0)) / r[column], basis[at], at)
            for at, r in enumerate(rows)
            if r.get(column, 0) > 0
        ]
        basis[place := min(limits)[2]] = column
        _eliminate(column, rows[place], [*rows, excess])
    return {column: row[_TARGET] for column, row in zip(basis, rows, strict=True) if column >= 0 and row.get(_TARGET)}


class Estimate:
    """The same problem in floating point, by non-negative least squares. It picks the few vectors worth solving for."""

    def __init__(self, keys: Sequence[Hashable], unsigned: Sequence[Mapping[Any, Rational]], target: Hashable) -> None:
        self.places = {key: at for at, key in enumerate(keys)}
        self.free = np.zeros((len(keys), 0))
        if unsigned:
            left, sizes, _ = np.linalg.svd(self._matrix(unsigned), full_matrices=False)
            self.free = left[:, sizes > _TOLERANCE]
        self.columns = np.zeros((len(keys), 0))
        self.residual = self.target = self._projected([{target: 1}])[:, 0]
        self.chosen: list[int] = []
        self._weights = np.zeros(0)

    def _matrix(self, vectors: Sequence[Mapping[Any, Rational]]) -> Any:
        matrix = np.zeros((len(self.places), len(vectors)))
        for column, vector in enumerate(vectors):
            size = max((max(value, -value) for value in vector.values()), default=1)
            for key, value in vector.items():
                matrix[self.places[key], column] = value / size
        return matrix

    def _projected(self, vectors: Sequence[Mapping[Any, Rational]]) -> Any:
        matrix = self._matrix(vectors)
        return matrix - self.free @ (self.free.T @ matrix)

    def add(self, vectors: Sequence[Mapping[Any, Rational]]) -> bool:
        """Takes further signed vectors. True if the `chosen` ones now seem to reach the target."""
        matrix = self._projected(vectors)
        self.columns = np.hstack([self.columns, matrix / np.maximum(np.linalg.norm(matrix, axis=0), 1e-6)])
        for _ in range(6 * len(self.places)):
            seconds()
            size, gains = np.linalg.norm(self.residual), self.columns.T @ self.residual
            gains[self.chosen] = 0
            if size < _TOLERANCE or not gains.size or gains.max() < 1e-7 * size:
                break
            self._take(int(np.argmax(gains > gains.max() * 0.999)))
            if np.linalg.norm(self.residual) >= size:
                break
        return bool(np.linalg.norm(self.residual) < _TOLERANCE)

    def _take(self, column: int) -> None:
        """One step of Lawson and Hanson's method."""
        chosen, weights = np.array([*self.chosen, column]), np.append(self._weights, 0)
        while chosen.size:
            best = np.linalg.lstsq(self.columns[:, chosen], self.target, rcond=None)[0]
            if (best > 0).all():
                weights = best
                break
            blocked = best <= 0
            weights += (best - weights) * (weights[blocked] / (weights[blocked] - best[blocked] + 1e-300)).min()
            chosen, weights = chosen[weights > 1e-13], weights[weights > 1e-13]
        self.chosen, self._weights = chosen.tolist(), weights
        self.residual = self.target - self.columns[:, self.chosen] @ weights
