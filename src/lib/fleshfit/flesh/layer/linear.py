"""Two pieces of linear algebra that the layer's modules share."""

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import SuperLU, splu


def factorised(matrix: sparse.sparray) -> SuperLU:
    """The factors of a symmetric positive definite matrix, with rows and columns in the same order."""
    return splu(sparse.csc_array(matrix), "MMD_AT_PLUS_A", diag_pivot_thresh=0, options={"SymmetricMode": True})


def unit(vectors: np.ndarray) -> np.ndarray:
    return vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-30)
