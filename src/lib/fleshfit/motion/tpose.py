"""Which rotation of each of a file's joints is our T-pose.

A BVH file's pose at zero rotation may be a T-pose, an A-pose, arms down, or no human pose at all, with every bone along
one axis. What it always gives is each bone's direction in its own frame. The turn about that direction comes from the
axis that knees and elbows are seen to bend about; the rest comes from the zero pose if that is human, and otherwise
from the clip's mean pose.
"""

from dataclasses import dataclass

import numpy as np
from scipy.spatial.transform import Rotation

from fleshfit.body.model import ShapedBody
from fleshfit.body.skeleton import JOINT_INDEX
from fleshfit.motion.bvh import Bvh
from fleshfit.motion.rig import Rig, unmappable

X, Y, Z = np.eye(3)
# The limb's joints, and the axis in the T-pose that its middle joint bends about.
LIMBS = (
    (("left_hip", "left_knee", "left_ankle"), X),
    (("right_hip", "right_knee", "right_ankle"), X),
    (("left_shoulder", "left_elbow", "left_wrist"), -Y),
    (("right_shoulder", "right_elbow", "right_wrist"), Y),
)
# Under this bend (a sine) a limb counts as straight, and says nothing about its hinge.
LEAST_BEND = 0.35


@dataclass(frozen=True, eq=False)
class TPose:
    frames: dict[int, Rotation]  # by the file's joint: from our axes to the joint's own, in the T-pose
    up: np.ndarray  # the up axis that the zero pose suggests
    unguided_collars: set[str]  # the sides whose collar bone is missing, never moves, or has no known T-pose


def find_tpose(bvh: Bvh, rig: Rig, body: ShapedBody) -> TPose:
    """`bvh` may be a few hundred frames drawn from the whole clip."""
    at = rig.joints
    world, places = bvh.world({*at.values(), *rig.spine, *rig.neck})
    zero = {joint: sum(bvh.position(j).mean(axis=0) for j in bvh.ancestry(joint)) for joint in places}

    def local(joint: int, vectors: np.ndarray) -> np.ndarray:
        """The mean direction of world vectors in the joint's own frame."""
        mean = world[joint].inv().apply(vectors).mean(axis=0)
        if not np.linalg.norm(mean) > 1e-9:
            raise unmappable(bvh, f"the bones at {bvh.joints[joint].name!r} have no length")
        return _unit(mean)

    def inherited(joint: int, parent: int, frame: Rotation) -> Rotation:
        return frame if human else (world[joint].inv() * world[parent]).mean() * frame

    def bone(start: str, end: str) -> tuple[np.ndarray, np.ndarray]:
        ours = body.joints[JOINT_INDEX[end]] - body.joints[JOINT_INDEX[start]]
        return _unit(ours), local(at[start], places[at[end]] - places[at[start]])

    human = _is_human(rig, zero)
    chest = pelvis = at["pelvis"]
    if human:
        across, up = map(_unit, _trunk(rig, zero))
        nearest = np.sign(up) * (np.abs(up) == np.abs(up).max())
        up = nearest if up @ nearest > 0.94 else up
        frames = {pelvis: _aligning(Y, X, up, across)}
    else:
        across, up = (local(pelvis, vectors) for vectors in _trunk(rig, places))
        frames, up = {pelvis: _squared(_aligning(X, Y, across, up))}, Y
    parent = pelvis
    for joint in [*rig.spine, *rig.neck, *([at["head"]] if "head" in at else [])]:
        frames[joint] = frames[parent] if human else _squared(inherited(joint, parent, frames[parent]))
        parent, chest = joint, joint if joint in rig.spine else chest

    unguided_collars = {"left", "right"}
    for (top, middle, end), hinge in LIMBS:
        side, is_leg = top.split("_")[0], top.endswith("hip")
        parent = pelvis if is_leg else chest
        if not is_leg and (collar := at.get(f"{side}_collar")) is not None:
            frames[collar], parent = inherited(collar, parent, frames[parent]), collar
            swing = bvh.rotation(collar)
            if human and (swing[0].inv() * swing).magnitude().max() > np.radians(1):
                unguided_collars.remove(side)
        bends = np.cross(_unit(places[at[middle]] - places[at[top]]), _unit(places[at[end]] - places[at[middle]]))
        bends *= np.linalg.norm(bends, axis=1, keepdims=True) > LEAST_BEND
        frame = frames[parent]
        for start, tip in ((top, middle), (middle, end)):
            ours, theirs = bone(start, tip)
            frame = inherited(at[start], parent, frame)
            frames[at[start]] = frame = Rotation.align_vectors(theirs, frame.apply(ours))[0] * frame
            if bends.any():
                frames[at[start]] = _aligning(ours, hinge, theirs, local(at[start], bends))
            parent, frame = at[start], frame if human else frames[at[start]]
        frames[at[end]] = frame = inherited(at[end], parent, frame)
        if is_leg and (toe := at.get(f"{side}_foot")) is not None:
            if not human:
                ours, theirs = bone(end, f"{side}_foot")
                pitch = np.cross(frame.apply(ours), theirs) @ frame.apply(X)
                frames[at[end]] = frame = frame * Rotation.from_rotvec(np.arcsin(pitch) * X)
            frames[toe] = inherited(toe, at[end], frame)
    return TPose(frames, up, unguided_collars)


def _trunk(rig: Rig, places: dict[int, np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
    """From the right hip to the left, and from between the hips to between the shoulders."""
    left_hip, right_hip, left_arm, right_arm = (
        places[rig.joints[f"{side}_{part}"]] for part in ("hip", "shoulder") for side in ("left", "right")
    )
    return left_hip - right_hip, (left_arm + right_arm - left_hip - right_hip) / 2


def _is_human(rig: Rig, zero: dict[int, np.ndarray]) -> bool:
    """Whether the zero pose has its shoulders apart, its legs down, its feet forward and its arms not overhead."""
    across, up = map(_unit, _trunk(rig, zero))

    def along(start: str, end: str, axis: np.ndarray) -> float:
        return float(_unit(zero[rig.joints[end]] - zero[rig.joints[start]]) @ axis)

    checks = [along("right_shoulder", "left_shoulder", across) > 0.9, abs(across @ up) < 0.2]
    for side in ("left", "right"):
        checks += [along(f"{side}_hip", f"{side}_ankle", -up) > 0.7]
        checks += [along(f"{side}_shoulder", f"{side}_elbow", up) < 0.7]
        if f"{side}_foot" in rig.joints:
            checks += [along(f"{side}_ankle", f"{side}_foot", np.cross(across, up)) > 0.3]
    return all(checks)


def _unit(vectors: np.ndarray) -> np.ndarray:
    return vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-30)


def _aligning(first: np.ndarray, second: np.ndarray, to_first: np.ndarray, to_second: np.ndarray) -> Rotation:
    """Takes `first` exactly, and `second` as nearly as it can, to their counterparts."""
    return Rotation.align_vectors([to_first, to_second], [first, second], weights=[np.inf, 1])[0]


def _squared(rotation: Rotation) -> Rotation:
    """The nearest rotation that takes axes to axes: a trunk bone's own frame lies along and across the body."""
    square = Rotation.create_group("O")
    return square[int((square.inv() * rotation).magnitude().argmin())]
