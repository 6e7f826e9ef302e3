"""The recipe's tables, by kind of joint, turned into arrays for one body model."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence

import numpy as np

from fleshfit.body.keypoints import keypoint_kind, model_joint_names
from fleshfit.body.model import BodyModel
from fleshfit.core.arrays import Array, like
from fleshfit.core.errors import FleshfitError
from fleshfit.core.rotations import rotation_matrices


def keypoint_weights(names: Sequence[str], table: Mapping[str, float]) -> np.ndarray:
    """Weights that sum to 1, unless all are 0. A keypoint's full name in `table` comes before its kind."""
    weights = np.array([table.get(name, table.get(keypoint_kind(name), 0)) for name in names], float)
    return weights / (weights.sum() or 1)


def euler_bounds(model: BodyModel, table: Mapping[str, Sequence[float]]) -> tuple[np.ndarray, np.ndarray]:
    """Lower and upper limits in radians, (joints − 1, 3). A joint that is not in the table is held at 0."""
    limits = np.zeros((model.joint_count, 3, 2))
    for joint, name in enumerate(model_joint_names(model)):
        limits[joint] = np.radians(np.reshape(table.get(keypoint_kind(name), np.zeros(6)), (3, 2)))
        if name.startswith("right_"):
            limits[joint, 1:] = -limits[joint, 1:, ::-1]  # a mirror reverses turns about Y and Z
    return limits[1:, :, 0], limits[1:, :, 1]


def check_names(table: Mapping[str, object], known: Collection[str]) -> None:
    kinds = {keypoint_kind(name) for name in known}
    if unknown := sorted(set(table) - kinds - set(known)):
        raise FleshfitError(f"unknown joint {', '.join(unknown)}; the choices are {', '.join(sorted(kinds))}")


def euler_matrices(angles: Array) -> Array:
    """R = R_z R_y R_x, for angles (..., 3) about X, Y and Z."""
    turns = rotation_matrices(angles[..., None] * like(np.eye(3), angles))
    return turns[..., 2, :, :] @ turns[..., 1, :, :] @ turns[..., 0, :, :]
