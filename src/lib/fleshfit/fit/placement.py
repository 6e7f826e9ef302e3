"""The frame in which a fitted body is stored: metres, Y up, facing +Z, and no translation."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from scipy.spatial.transform import Rotation

from fleshfit.body.skeleton import JOINT_INDEX
from fleshfit.core.axes import AXES, axis_named
from fleshfit.fit.capture.frame import nearest_axis, upright
from fleshfit.fit.capture.subject import Subject
from fleshfit.fit.fast.puppet import Puppet
from fleshfit.fit.fast.state import State

_FLOOR_TILT = np.cos(np.radians(40))


@dataclass(frozen=True, eq=False)
class Placement:
    """A point p of the subject's cloud, once in metres, goes to turn (p − centre)."""

    turn: np.ndarray
    centre: np.ndarray

    def points(self, points: np.ndarray) -> np.ndarray:
        return (points - self.centre) @ self.turn.T

    def pose(self, state: State) -> np.ndarray:
        root = Rotation.from_matrix(self.turn) * Rotation.from_rotvec(state.pose[0])
        return np.vstack([root.as_rotvec(), state.pose[1:]])

    def to_scan(self, origin: np.ndarray, metres_per_unit: float) -> np.ndarray:
        matrix = np.eye(4)
        matrix[:3, :3], matrix[:3, 3] = self.turn.T / metres_per_unit, origin + self.centre / metres_per_unit
        return matrix


def placement_of(puppet: Puppet, subject: Subject, state: State, up_name: str | None) -> Placement:
    """Up is as given, or the floor's normal, or else the file's axis that the body stands nearest to."""
    skeleton = puppet.coarse.rigged.placed(state.with_components(len(puppet.coarse_shape.mean))).skeleton
    joints = skeleton.joints.astype(float)
    ankles = joints[[JOINT_INDEX["left_ankle"], JOINT_INDEX["right_ankle"]]].mean(axis=0)
    rising = joints[JOINT_INDEX["neck"]] + joints[0] - 2 * ankles
    floors = [plane.normal for plane in subject.planes if plane.normal @ rising > _FLOOR_TILT * np.linalg.norm(rising)]
    up = axis_named(up_name) if up_name else floors[0] if floors else AXES[nearest_axis(rising)]
    left, _, forward = Rotation.from_rotvec(state.pose[0]).as_matrix().T
    turn = upright(up, np.cross(left, up) if abs(left @ up) < 0.9 else forward)
    root = puppet.skin.rest_joints[0] + puppet.skin.joint_dirs[0, :, : len(state.betas)] @ state.betas
    return Placement(turn, root + state.translation - turn.T @ root)
