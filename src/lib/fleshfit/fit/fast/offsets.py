"""Free offsets: how far each vertex must move along its T-pose normal for the posed skin to lie on the scan.

    minimise  Σ points a w (d(footpoint) − height)² + ∫ (length² |∇d|² + fading d²) dA

The length follows the distance that is left, so a clean scan is followed closely and a noisy one is smoothed.
Where the scanner saw nothing, the last term lets the offsets fade to zero within a few centimetres.
"""

from __future__ import annotations

import numpy as np
from scipy.sparse import csr_matrix, diags
from scipy.sparse.linalg import cg

from fleshfit.core.surface import vertex_areas, vertex_normals
from fleshfit.fit.capture.cloud import Cloud
from fleshfit.fit.fast.fine import contact, reach_of
from fleshfit.fit.fast.puppet import HANDS, Puppet
from fleshfit.fit.fast.state import State

_FADING = 0.02
_ROUNDS = 3
_CREASE = 0.008  # m: lips, lids and other folds narrower than this move as one


def free_offsets(puppet: Puppet, cloud: Cloud, state: State, smoothing: float) -> np.ndarray:
    """T-pose offsets (vertices, 3). They lie along the normals, so no skinning matrix has to be inverted."""
    faces, placed = puppet.model.faces, puppet.skin.placed(state)
    rest = placed.rest.astype(float)
    membrane, areas = _membrane(faces, len(rest)), vertex_areas(rest, faces) + 1e-12
    blurring = (_CREASE**2 * membrane + diags(areas)).tocsr()
    rest_normals = np.column_stack([_solved(blurring, areas * column) for column in vertex_normals(rest, faces).T])
    blended = placed.skeleton.blended_rotations(puppet.skin.points.skin_weights)
    directions = np.einsum("vij,vj->vi", blended, rest_normals)
    fading = diags(_FADING * areas)
    # Fingers are rarely posed as the model can pose them, and offsets would only make them lumpy.
    on_hands = puppet.model.body_weights[:, HANDS].sum(axis=1) > 0.99
    depths, touch, reach = np.zeros(len(rest)), None, 0.0
    for _ in range(_ROUNDS):
        touch = contact(puppet, cloud, placed.positions + depths[:, None] * directions, touch)
        feet, reach = touch.feet, reach or 1.5 * reach_of(touch)
        penalty = max(smoothing * np.median(touch.distances), 0.3 * cloud.spacing) ** 2 * membrane + fading
        rates = feet.shares * np.einsum("pcx,px->pc", directions[feet.corners], feet.normals)
        roots = np.sqrt(cloud.areas * touch.weights(reach) * ~on_hands[feet.corners[:, 0]])
        starts = 3 * np.arange(len(cloud) + 1)
        rows = csr_matrix(((roots[:, None] * rates).ravel(), feet.corners.ravel(), starts), (len(cloud), len(rest)))
        matrix = (rows.T @ rows + penalty).tocsr()
        pull = rows.T @ (roots * feet.heights) - penalty @ depths
        depths += _solved(matrix, pull)
    return depths[:, None] * rest_normals


def _solved(matrix: csr_matrix, right: np.ndarray) -> np.ndarray:
    return cg(matrix, right, rtol=1e-3, maxiter=200, M=diags(1 / matrix.diagonal()))[0]


def _membrane(faces: np.ndarray, count: int) -> csr_matrix:
    """∫ |∇d|² dA as it would be on equilateral triangles. Unlike cotangent weights, it cannot fold a sliver over."""
    edges = np.stack([faces, np.roll(faces, 1, axis=1)], axis=-1).ravel()
    differences = csr_matrix(
        (np.tile([1.0, -1.0], faces.size), edges, 2 * np.arange(faces.size + 1)), (faces.size, count)
    )
    return differences.T @ differences / (2 * np.sqrt(3))
