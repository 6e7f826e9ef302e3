"""Judging a layer: what must hold for it to be valid, and how well shaped its elements are."""

import igl
import numpy as np

from fleshfit.flesh.layer.mesh import Layer

_FLAT_DEGREES = 170.0


def faults(layer: Layer) -> list[str]:
    """What is wrong with the layer; nothing if it is valid."""
    triangles = np.sort(layer.tets[:, [[0, 1, 2], [0, 1, 3], [0, 2, 3], [1, 2, 3]]], axis=2).reshape(-1, 3)
    keys = np.ravel_multi_index(tuple(triangles.T), (len(layer.nodes),) * 3)
    moved = layer.on_skin(np.ones(layer.free_count))
    holds = {
        "a node is not finite": np.isfinite(layer.nodes).all(),
        "an element has no positive volume": (layer.volumes > 0).all(),
        "a triangle has more than two elements": np.unique(keys, return_counts=True)[1].max() <= 2,
        "a node is in no element": len(np.unique(layer.tets)) == len(layer.nodes),
        "an element has no free node": (layer.tets.min(axis=1) < layer.free_count).all(),
        "rigid skin moves": not moved[layer.skin_nodes < 0].any(),
        "skinning weights do not sum to 1": np.allclose(layer.skin_weights.sum(axis=1), 1),
    }
    return [fault for fault, held in holds.items() if not held]


def dihedral_angles(layer: Layer) -> np.ndarray:
    """In degrees, (tets, 6)."""
    return np.degrees(igl.dihedral_angles(layer.nodes, layer.tets)[0])


def element_quality(layer: Layer) -> dict[str, float]:
    """Flat elements, with an angle near 180°, are the ones that spoil accuracy and turn inside out."""
    angles = dihedral_angles(layer)
    return {
        "flat_elements": int((angles.max(axis=1) > _FLAT_DEGREES).sum()),
        "elements_under_5_degrees": int((angles.min(axis=1) < 5).sum()),
        "median_least_angle": float(np.median(angles.min(axis=1))),
    }
