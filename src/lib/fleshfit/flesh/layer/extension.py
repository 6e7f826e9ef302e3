"""Laplacian interpolation: values given on the skin, harmonic inside the layer, and no flux through its other sides."""

import igl
import numpy as np
from scipy import sparse

from fleshfit.flesh.layer.columns import factorised


class Extension:
    """Factorises once. Calling it takes a field on the skin's vertices (vertices, ...) to the nodes (nodes, ...)."""

    def __init__(self, nodes: np.ndarray, tets: np.ndarray, known: np.ndarray, from_skin: sparse.csr_array) -> None:
        """The nodes `known` take the values `from_skin @ field`."""
        self._known, self._from_skin, self._count = known, from_skin, len(nodes)
        self._inner = np.setdiff1d(tets, known)
        rows = sparse.csr_array(-igl.cotmatrix(nodes, tets))[self._inner]
        self._coupling = -rows[:, known]
        self._factors = factorised(rows[:, self._inner])

    def __call__(self, field: np.ndarray) -> np.ndarray:
        given = self._from_skin @ field.reshape(len(field), -1)
        result = np.zeros((self._count, given.shape[1]))
        result[self._known] = given
        used = np.flatnonzero(given.any(axis=0))  # the blend shapes of fingers and face are zero here
        result[np.ix_(self._inner, used)] = self._factors.solve(self._coupling @ given[:, used])
        return result.reshape(self._count, *field.shape[1:])

    def weights(self, skin_weights: np.ndarray) -> np.ndarray:
        """Skinning weights. Obtuse elements break the maximum principle slightly, so they are clipped and rescaled."""
        weights = np.maximum(self(skin_weights), 0)
        return weights / weights.sum(axis=1, keepdims=True)
