"""Standing a clip in our world: Y up, starting at the origin and facing +Z, with its feet on the floor."""

from dataclasses import replace

import numpy as np
from scipy.spatial.transform import Rotation

from fleshfit.body.model import ShapedBody
from fleshfit.body.skeleton import BODY_JOINTS, JOINT_INDEX
from fleshfit.core.axes import AXES
from fleshfit.motion.motion import Clip

STUDIED_FRAMES = 1000


def turned(clip: Clip, body: ShapedBody, rotation: Rotation) -> Clip:
    """The whole scene rotated about the origin. The root turns about the pelvis, so the translation changes too."""
    quaternions = clip.quaternions.copy()
    quaternions[:, 0] = (rotation * Rotation.from_quat(quaternions[:, 0])).as_quat()
    return Clip(quaternions, rotation.apply(clip.translation + body.joints[0]) - body.joints[0], clip.frame_rate)


def find_up(clip: Clip, body: ShapedBody, expected: np.ndarray) -> np.ndarray:
    """The expected axis, unless the actor mostly stands along another and is not lying on the expected floor."""
    joints = _joints(clip, body)
    heights = joints @ expected
    lowest, pelvis = heights.min(axis=1), heights[:, 0]
    if np.mean((lowest > -0.05) & (lowest < 0.15) & (pelvis > 0.06)) > 0.9:
        return expected
    ankles = joints[:, [JOINT_INDEX["left_ankle"], JOINT_INDEX["right_ankle"]]].mean(axis=1)
    stance = joints[:, JOINT_INDEX["neck"]] - ankles
    stance /= np.linalg.norm(stance, axis=1, keepdims=True)
    return next((axis for axis in AXES.values() if np.median(stance @ axis) > 0.85), expected)


def placed(clip: Clip, body: ShapedBody, up: np.ndarray) -> Clip:
    left = Rotation.from_quat(clip.quaternions[0, 0]).apply(AXES["+x"])
    if abs(left @ up) > 0.99:  # lying on one side
        left = np.roll(up, 1)
    clip = turned(clip, body, Rotation.align_vectors([AXES["+y"], AXES["+x"]], [up, left], weights=[np.inf, 1])[0])
    floor = body.vertices[:, 1].min()
    # Each joint is taken to come as near the floor as the ankle does, or as it does itself in the T-pose.
    rest = body.joints[: len(BODY_JOINTS), 1] - floor
    lowest = (_joints(clip, body)[..., 1] - np.minimum(rest, rest[JOINT_INDEX["left_ankle"]])).min(axis=1)
    origin = [clip.translation[0, 0], np.percentile(lowest, 15) - floor, clip.translation[0, 2]]
    return replace(clip, translation=clip.translation - origin)


def _joints(clip: Clip, body: ShapedBody) -> np.ndarray:
    studied = clip[:: 1 + len(clip) // STUDIED_FRAMES]
    return body.skeleton(studied.rotations, studied.translation).joints[:, : len(BODY_JOINTS)]
