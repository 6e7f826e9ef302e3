"""Laplacian interpolation: values given on the skin, harmonic inside the layer, and no flux through its other sides."""

import igl
import numba
import numpy as np
from scipy import sparse

from fleshfit.flesh.layer.linear import factorised


class Extension:
    """Factorises once. Calling it takes a field on the skin's vertices (vertices, ...) to the nodes (nodes, ...)."""

    def __init__(self, nodes: np.ndarray, tets: np.ndarray, known: np.ndarray, from_skin: sparse.csr_array) -> None:
        """The nodes `known` take the values `from_skin @ field`."""
        inner = np.setdiff1d(np.arange(len(nodes)), known)
        rows = sparse.csr_array(-igl.cotmatrix(nodes, tets))[inner]
        factors = factorised(rows[:, inner])
        order = np.argsort(factors.perm_c)
        self._known, self._inner, self._from_skin = known, inner[order], from_skin
        self._coupling = -rows[order][:, known]
        self._lower, self._pivots = sparse.tril(factors.L, -1, format="csc"), factors.U.diagonal()

    def __call__(self, field: np.ndarray) -> np.ndarray:
        given = self._from_skin @ field.reshape(len(field), -1)
        inside = np.ascontiguousarray(self._coupling @ given)
        _substitute(self._lower.indptr, self._lower.indices, self._lower.data, self._pivots, inside)
        result = np.empty((len(given) + len(inside), given.shape[1]))
        result[self._known], result[self._inner] = given, inside
        return result.reshape(len(result), *field.shape[1:])

    def weights(self, skin_weights: np.ndarray) -> np.ndarray:
        """Skinning weights. Obtuse elements break the maximum principle slightly, so they are clipped and rescaled."""
        weights = np.maximum(self(skin_weights), 0)
        return weights / weights.sum(axis=1, keepdims=True)


@numba.njit(cache=True, fastmath=True)
def _substitute(starts: np.ndarray, rows: np.ndarray, values: np.ndarray, pivots: np.ndarray, x: np.ndarray) -> None:
    """Solve L D Lᵀ x = b in place. On hundreds of blend shapes at once this is several times faster than SuperLU."""
    for j in range(len(pivots)):
        solved = x[j]
        for entry in range(starts[j], starts[j + 1]):
            row, value = x[rows[entry]], values[entry]
            for k in range(len(row)):
                row[k] -= value * solved[k]
    for j in range(len(pivots) - 1, -1, -1):
        row = x[j]
        row /= pivots[j]
        for entry in range(starts[j], starts[j + 1]):
            solved, value = x[rows[entry]], values[entry]
            for k in range(len(row)):
                row[k] -= value * solved[k]
