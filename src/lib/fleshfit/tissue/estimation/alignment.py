"""Bringing registered vertices into the world of their poses, and refusing those that belong to other poses.

Meshes are often saved on other axes, in another unit or about another origin than the motion. Only such plain
differences are undone: a free fit would also take up some of the flesh's motion.
"""

import numpy as np
from scipy.spatial.transform import Rotation

from fleshfit.body.model import ShapedBody
from fleshfit.core.errors import FleshfitError
from fleshfit.core.units import METRES_PER_UNIT
from fleshfit.motion.motion import Clip

SAMPLED_VERTICES = 200
LEAST_SHIFT = 0.005  # m; sagging flesh alone looks like a smaller shift of the world
MAX_MEDIAN_DISTANCE = 0.03
MAX_LAG = 3  # frames


def bare_skin(body: ShapedBody, clip: Clip, vertices: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Some vertices without flesh: their places s (frames, vertices, 3) and turns A (frames, vertices, 3, 3)."""
    skeleton, weights = body.skeleton(clip.rotations, clip.translation), body.model.skin_weights[vertices]
    corrections = skeleton.pose_features @ body.model.pose_dirs[vertices].reshape(3 * len(vertices), -1).T
    places = skeleton.skin(body.vertices[vertices] + corrections.reshape(len(clip), -1, 3), weights)
    return places, skeleton.blended_rotations(weights)


def world_map(body: ShapedBody, clip: Clip, vertices: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The matrix and the shift that take `vertices` (frames, vertices, 3) to the world of `clip`."""
    sample = np.linspace(0, vertices.shape[1] - 1, SAMPLED_VERTICES).astype(int)
    places, turns = bare_skin(body, clip, sample)
    given = vertices[:, sample].astype(float)
    seen = np.isfinite(given).all(axis=2)
    if seen.mean() < 0.25 or not np.ptp(given[seen], axis=0).all():
        raise FleshfitError("most of its vertices are not finite numbers, or all lie in one place")
    linear = _axes_and_unit(given, places, seen)
    given = given @ linear.T
    _check_timing(given, places)
    shift = _shift(places - given, turns)
    distance = np.nanmedian(np.linalg.norm(given + shift - places, axis=2))
    if distance > MAX_MEDIAN_DISTANCE:
        raise FleshfitError(
            f"its vertices lie a median {1e3 * distance:,.0f} mm from the body that the betas and poses give; "
            "they must be in the model's order, belong to these poses, and move through the room as 'trans' does"
        )
    return linear, shift


def _axes_and_unit(given: np.ndarray, places: np.ndarray, seen: np.ndarray) -> np.ndarray:
    """The swap of axes and the unit that are nearest to the best rotation and scale, each frame about its middle."""
    counts = np.maximum(seen.sum(axis=1), 1)[:, None, None]
    ours, theirs = (
        (points - np.where(seen[..., None], points, 0).sum(axis=1, keepdims=True) / counts)[seen]
        for points in (places, given)
    )
    sizes = [np.linalg.norm(points, axis=1, keepdims=True) + 1e-12 for points in (ours, theirs)]
    scale = np.median(sizes[0] / sizes[1])
    unit = min(METRES_PER_UNIT.values(), key=lambda metres: abs(np.log(metres / scale)))
    swaps = Rotation.create_group("O").as_matrix().round()
    return unit * swaps[np.einsum("sij,ij->s", swaps, (ours / sizes[0]).T @ (theirs / sizes[1])).argmax()]


def _check_timing(given: np.ndarray, places: np.ndarray) -> None:
    def unsteadiness(lag: int) -> float:
        gaps = (np.roll(given, -lag, axis=0) - places)[MAX_LAG:-MAX_LAG]
        changes = np.linalg.norm(gaps[MAX_LAG:] - gaps[:-MAX_LAG], axis=2)
        return float(np.percentile(np.nan_to_num(changes), 75))

    lag = min(range(-MAX_LAG, MAX_LAG + 1), key=unsteadiness)
    if unsteadiness(lag) < 0.7 * unsteadiness(0):
        raise FleshfitError(f"its vertices run {abs(lag)} frame(s) {'behind' if lag > 0 else 'ahead of'} the poses")


def _shift(gaps: np.ndarray, turns: np.ndarray) -> np.ndarray:
    """The part of the gaps that is fixed in the world, as against each vertex's offset, which turns with its limb."""
    rough = np.nanmedian(gaps, axis=(0, 1))
    rest = np.where(np.linalg.norm(gaps - rough, axis=2, keepdims=True) < 0.1, gaps - rough, 0)
    mean_turns = turns.mean(axis=0)
    offsets = np.einsum("fvji,fvj->vi", turns, rest) / len(turns)
    normal = np.eye(3) - np.mean(mean_turns @ mean_turns.transpose(0, 2, 1), axis=0)
    pull = rest.mean(axis=(0, 1)) - np.einsum("vij,vj->i", mean_turns, offsets) / len(offsets)
    shift = rough + np.linalg.solve(normal + 1e-4 * np.eye(3), pull)
    return shift if np.linalg.norm(shift) > LEAST_SHIFT else np.zeros(3)
