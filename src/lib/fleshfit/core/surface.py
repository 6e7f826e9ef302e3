"""Areas and normals of a triangle mesh whose faces wind anticlockwise seen from outside."""

from __future__ import annotations

import numpy as np


def face_area_vectors(vertices: np.ndarray, faces: np.ndarray) -> np.ndarray:
    """Each face's outward normal times its area."""
    a, b, c = (vertices[faces[:, corner]] for corner in range(3))
    return np.cross(b - a, c - a) / 2


def vertex_areas(vertices: np.ndarray, faces: np.ndarray) -> np.ndarray:
    """A third of the area of the faces round each vertex."""
    areas = np.linalg.norm(face_area_vectors(vertices, faces), axis=1)
    return np.bincount(faces.ravel(), np.repeat(areas / 3, 3), len(vertices))


def vertex_normals(vertices: np.ndarray, faces: np.ndarray) -> np.ndarray:
    """Unit normals, weighted by face area."""
    at_corners = np.repeat(face_area_vectors(vertices, faces), 3, axis=0)
    sums = np.stack([np.bincount(faces.ravel(), column, len(vertices)) for column in at_corners.T], axis=1)
    return sums / np.maximum(np.linalg.norm(sums, axis=1, keepdims=True), 1e-30)


def enclosed_volume(vertices: np.ndarray, faces: np.ndarray) -> float:
    return float((vertices[faces[:, 0]] * face_area_vectors(vertices, faces)).sum() / 3)
