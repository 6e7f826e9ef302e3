"""How skinned points move with translation, pose and shape.

With x = Σⱼ wⱼ xⱼ, xⱼ = Gⱼ p + tⱼ, and sums over the joints j at or below joint a, whose centre is cₐ:

    turning a about the world axis ω     ẋ = ω × Σ wⱼ (xⱼ − cₐ)
    moving a's rest position             ẋ = Σ wⱼ (G_parent(a) − Gₐ) J̇ₐ
    blend shapes, of pose or of shape    ẋ = (Σ_all wⱼ Gⱼ) ṗ
"""

from __future__ import annotations

import numba
import numpy as np

from fleshfit.body.model import BodyModel, PosedSkeleton
from fleshfit.core.rotations import cross_matrix


def skinning_jacobian(
    points: BodyModel,
    joint_dirs: np.ndarray,
    skeleton: PosedSkeleton,
    pose: np.ndarray,
    unposed: np.ndarray,
    directions: np.ndarray,
) -> np.ndarray:
    """The derivative of `directions` (points, rows, 3) · x, as (points * rows, unknowns) in single precision.

    `unposed` is p, with both kinds of blend shape added; `joint_dirs` (joints, 3, components) is dJ/dβ.
    """
    parents = np.array(points.parents)
    parent_rotations = np.concatenate([np.eye(3)[None], skeleton.rotations[parents[1:]]])
    local_axes = _turning_axes(pose)
    feature_rates = cross_matrix(local_axes) @ skeleton.local_rotations[:, None]
    arrays = (
        directions,
        unposed,
        points.skin_weights,
        points.shape_dirs,
        points.pose_dirs,
        skeleton.rotations,
        skeleton.shifts,
        skeleton.joints,
        parent_rotations - skeleton.rotations,
        local_axes @ parent_rotations.transpose(0, 2, 1),
        feature_rates.reshape(-1, 3, 9),
    )
    rows, by_rest_joint = _rows(parents, *(np.ascontiguousarray(array, np.float32) for array in arrays))
    rows[:, 3 + pose.size :] += by_rest_joint @ joint_dirs.reshape(pose.size, -1)
    return rows


def _turning_axes(pose: np.ndarray) -> np.ndarray:
    """[joint, k] is the angular velocity, in the parent's frame, per unit of the rotation vector's kth entry."""
    angle = np.sqrt((pose**2).sum(axis=1) + 1e-8)[:, None, None]
    cross = cross_matrix(pose)
    return np.eye(3) - (1 - np.cos(angle)) / angle**2 * cross + (angle - np.sin(angle)) / angle**3 * (cross @ cross)


@numba.njit(cache=True, fastmath=True)
def _dot(a: np.ndarray, b: np.ndarray | tuple[float, ...]) -> float:
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]


@numba.njit(cache=True, fastmath=True)
def _rows(
    parents: np.ndarray,
    directions: np.ndarray,
    unposed: np.ndarray,
    weights: np.ndarray,
    shape_dirs: np.ndarray,
    pose_dirs: np.ndarray,
    rotations: np.ndarray,
    shifts: np.ndarray,
    centres: np.ndarray,
    bends: np.ndarray,
    axes: np.ndarray,
    feature_rates: np.ndarray,
) -> tuple[np.ndarray, np.ndarray]:
    count, per_point, joints = directions.shape[0], directions.shape[1], len(parents)
    rows = np.zeros((count * per_point, 3 + 3 * joints + shape_dirs.shape[2]), np.float32)
    by_rest_joint = np.zeros((count * per_point, 3 * joints), np.float32)
    below, blended = np.empty((joints, 4), np.float32), np.empty((3, 3), np.float32)  # below: Σ w x and Σ w
    by_feature = np.empty(pose_dirs.shape[2], np.float32)
    for i in range(count):
        below[:], blended[:] = 0, 0
        for j in range(joints - 1, -1, -1):
            if weights[i, j] != 0:
                below[j, 3] += weights[i, j]
                for x in range(3):
                    below[j, x] += weights[i, j] * (_dot(rotations[j, x], unposed[i]) + shifts[j, x])
                    for y in range(3):
                        blended[y, x] += weights[i, j] * rotations[j, x, y]
            for x in range(4 if j else 0):
                below[parents[j], x] += below[j, x]
        for d in range(per_point):
            n, row = directions[i, d], rows[i * per_point + d]
            row[0], row[1], row[2] = n[0], n[1], n[2]
            u, v, w = _dot(blended[0], n), _dot(blended[1], n), _dot(blended[2], n)
            by_beta = row[3 + 3 * joints :]
            for k in range(len(by_beta)):
                by_beta[k] = u * shape_dirs[i, 0, k] + v * shape_dirs[i, 1, k] + w * shape_dirs[i, 2, k]
            for k in range(len(by_feature)):
                by_feature[k] = u * pose_dirs[i, 0, k] + v * pose_dirs[i, 1, k] + w * pose_dirs[i, 2, k]
            for j in range(joints):
                for k in range(3 if j else 0):
                    total = np.float32(0)
                    for f in range(9):
                        total += by_feature[9 * j - 9 + f] * feature_rates[j, k, f]
                    row[3 + 3 * j + k] = total
                share = below[j, 3]
                if share == 0:
                    continue
                a, b = below[j, 0] - share * centres[j, 0], below[j, 1] - share * centres[j, 1]
                c = below[j, 2] - share * centres[j, 2]
                moment = (b * n[2] - c * n[1], c * n[0] - a * n[2], a * n[1] - b * n[0])
                for k in range(3):
                    row[3 + 3 * j + k] += _dot(axes[j, k], moment)
                    by_rest_joint[i * per_point + d, 3 * j + k] = share * _dot(bends[j, :, k], n)
    return rows, by_rest_joint
