"""Left-right symmetry of a body mesh about the plane x = 0."""

from __future__ import annotations

import numpy as np

FLIP_X = np.array([-1.0, 1.0, 1.0])


def mirror_map(points: np.ndarray) -> np.ndarray:
    """For each point, the index of the one nearest to its mirror image."""
    from scipy.spatial import cKDTree

    return cKDTree(points).query(points * FLIP_X)[1]


def mirrored(fields: np.ndarray, mirror: np.ndarray) -> np.ndarray:
    """The mirror image of vector fields (..., vertices, 3)."""
    return fields[..., mirror, :] * FLIP_X.astype(fields.dtype)


def parities(shape_dirs: np.ndarray, mirror: np.ndarray, stride: int = 1) -> np.ndarray:
    """1 for each symmetric component of `shape_dirs` (vertices, 3, components), -1 for each antisymmetric one."""
    return np.sign(np.einsum("vik,i,vik->k", shape_dirs[mirror[::stride]], FLIP_X, shape_dirs[::stride]))
