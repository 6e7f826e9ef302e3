"""The points that pose networks report, under BODY_25's names: as found on a scan, and as placed on a body model."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from fleshfit.body.model import BodyModel
from fleshfit.body.skeleton import BODY_JOINTS, SMPL_JOINTS
from fleshfit.body.transfer import correspondence
from fleshfit.core.arrays import Array, like
from fleshfit.core.rotations import rotation_matrices

SIDES = ("left", "right")
LIMB_JOINTS = tuple(
    f"{side}_{name}" for name in ("shoulder", "elbow", "wrist", "hip", "knee", "ankle") for side in SIDES
)
MIDPOINTS = {"neck": ("left_shoulder", "right_shoulder"), "mid_hip": ("left_hip", "right_hip")}
# In the order of SMPL+H and SMPL-X, whose last 30 joints these are.
FINGERS = ("index", "middle", "pinky", "ring", "thumb")
FINGER_JOINTS = tuple(f"{side}_{finger}{number}" for side in SIDES for finger in FINGERS for number in (1, 2, 3))
FACE_JOINTS = ("jaw", "left_pupil", "right_pupil")

# Vertices of the open model; model-labelled.
_SKIN = {
    "nose": 4949, "left_eye": 6233, "right_eye": 3, "left_ear": 11465, "right_ear": 5420, "left_big_toe": 11000,
    "right_big_toe": 4936, "left_small_toe": 12160, "right_small_toe": 6118, "left_heel": 11726, "right_heel": 5683,
    "left_index1": 9290, "right_index1": 3176, "left_pinky1": 9272, "right_pinky1": 3158,
}  # fmt: skip
_FINGER_SKIN = {
    "left_index4": 8041, "right_index4": 1927, "left_middle4": 8233, "right_middle4": 2119, "left_ring4": 8537,
    "right_ring4": 2423, "left_pinky4": 8617, "right_pinky4": 2503, "left_thumb4": 8874, "right_thumb4": 2760,
}  # fmt: skip
_FACE_SKIN = {
    "chin": 5120, "left_mouth": 6694, "right_mouth": 499,
}  # fmt: skip

JOINT_NAMES = (*SMPL_JOINTS, *FACE_JOINTS, *FINGER_JOINTS)
_FINGER_POINTS = (*FINGER_JOINTS, *_FINGER_SKIN)
_FACE_POINTS = (*FACE_JOINTS[1:], *_FACE_SKIN)
ALL_KEYPOINTS = tuple(dict.fromkeys((*LIMB_JOINTS, *MIDPOINTS, *_SKIN, *_FINGER_POINTS, *_FACE_POINTS)))


@dataclass(frozen=True, eq=False)
class Keypoints:
    """Triangulated points. One that was not found has confidence 0 and NaN for a position."""

    names: tuple[str, ...]
    positions: np.ndarray  # (keypoints, 3)
    confidence: np.ndarray  # (keypoints,), the mean over the views that were kept
    error: np.ndarray  # (keypoints,), mean reprojection error in those views, in pixels
    view_count: np.ndarray  # (keypoints,)
    disagreement: float = 0.0  # mean reprojection error before any view is dropped: large unless the body is upright

    def __getitem__(self, name: str) -> np.ndarray:
        return self.positions[self.names.index(name)]

    def select(self, names: Sequence[str]) -> Keypoints:
        rows = [self.names.index(name) for name in names]
        arrays = {name: getattr(self, name)[rows] for name in ("positions", "confidence", "error", "view_count")}
        return replace(self, names=tuple(names), **arrays)

    def found(self) -> Keypoints:
        return self.select([self.names[row] for row in np.flatnonzero(self.confidence > 0)])

    def transformed(self, matrix: np.ndarray) -> Keypoints:
        return replace(self, positions=self.positions @ matrix[:3, :3].T + matrix[:3, 3])

    def facing_forward(self) -> np.ndarray:
        """The 4 x 4 turn about Y after which the trunk faces +Z; no turn if neither hips nor shoulders were found."""
        across = np.nansum([self[f"left_{name}"] - self[f"right_{name}"] for name in ("hip", "shoulder")], axis=0)
        turn = np.eye(4)
        turn[:3, :3] = rotation_matrices(np.array([0, np.arctan2(across[2], across[0]), 0]))
        return turn

    def with_midpoints(self) -> Keypoints:
        """With the neck and the mid-hip, if the detector has none, halfway between the shoulders and the hips."""
        result = self
        for name, ends in MIDPOINTS.items():
            if name not in self.names and set(ends) <= set(self.names):
                pair = self.select(ends)
                result = replace(
                    result,
                    names=(*result.names, name),
                    positions=np.vstack([result.positions, pair.positions.mean(axis=0)]),
                    confidence=np.append(result.confidence, pair.confidence.min()),
                    error=np.append(result.error, pair.error.max()),
                    view_count=np.append(result.view_count, pair.view_count.min()),
                )
        return result


@dataclass(frozen=True, eq=False)
class KeypointMap:
    """Each keypoint is a mean of the model's joints, or one of its vertices."""

    names: tuple[str, ...]
    joint_weights: np.ndarray  # (keypoints, joints), zero where on the skin
    vertex_ids: np.ndarray  # (keypoints,), zero where not
    on_skin: np.ndarray  # (keypoints,)

    def positions(self, joints: Array, vertices: Array) -> Array:
        skin = vertices[..., self.vertex_ids, :] * like(self.on_skin[:, None], vertices)
        return like(self.joint_weights, joints) @ joints + skin


def keypoint_map(model: BodyModel, names: Sequence[str] | None = None) -> KeypointMap:
    """Those of `names` (default: all) that `model` can show. Fingers and the face need a model with their joints."""
    joint_names = model_joint_names(model)
    joints = {name: [index] for index, name in enumerate(joint_names) if name in ALL_KEYPOINTS}
    joints.update({name: [joint_names.index(end) for end in ends] for name, ends in MIDPOINTS.items()})
    skin = dict(_SKIN)
    if FINGER_JOINTS[0] in joint_names:
        skin.update(_FINGER_SKIN)
    if FACE_JOINTS[0] in joint_names:
        skin.update(_FACE_SKIN)
    names = tuple(name for name in (ALL_KEYPOINTS if names is None else names) if name in joints or name in skin)
    weights = np.zeros((len(names), model.joint_count))
    for row, name in enumerate(names):
        if name in joints:
            weights[row, joints[name]] = 1 / len(joints[name])
    on_skin = weights.sum(axis=1) == 0
    vertex_ids = correspondence(model).vertex(np.array([skin.get(name, 0) for name in names], int))
    return KeypointMap(names, weights, vertex_ids * on_skin, on_skin)


def model_joint_names(model: BodyModel) -> tuple[str, ...]:
    """For SMPL, SMPL+H and SMPL-X. Any other model's joints past the shared ones are called "other"."""
    for names in (SMPL_JOINTS, (*BODY_JOINTS, *FINGER_JOINTS), (*BODY_JOINTS, *FACE_JOINTS, *FINGER_JOINTS)):
        if len(names) == model.joint_count:
            return names
    return (*BODY_JOINTS, *["other"] * (model.joint_count - len(BODY_JOINTS)))


def keypoint_kind(name: str) -> str:
    """The name without its side; "finger" and "face" for all the points of those."""
    if name in _FINGER_POINTS or name in _FACE_POINTS:
        return "finger" if name in _FINGER_POINTS else "face"
    return name.removeprefix("left_").removeprefix("right_")
