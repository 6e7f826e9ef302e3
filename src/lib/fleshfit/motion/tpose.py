"""Which rotation of each of a file's joints is our T-pose.

A BVH file's pose at zero rotation may be a T-pose, an A-pose, arms down, or no human pose at all, with every bone along
one axis. What it always gives is each bone's direction in its own frame. The turn about that direction comes from the
plane in which knees and elbows are seen to bend; the rest comes from the zero pose if that is human, and otherwise
from the clip's mean pose.
"""

import numpy as np
from scipy.spatial.transform import Rotation

from fleshfit.body.model import ShapedBody
from fleshfit.body.skeleton import JOINT_INDEX
from fleshfit.motion.bvh import Bvh
from fleshfit.motion.rig import Rig, unmappable

X, Y, Z = np.eye(3)
# The axis in the T-pose that each elbow bends about. Knees bend about X.
ELBOW_HINGES = {"left": -Y, "right": Y}
# Under this bend (a sine) a limb counts as straight, and says nothing about its hinge.
LEAST_BEND = 0.35


class TPose:
    def __init__(self, bvh: Bvh, rig: Rig, body: ShapedBody) -> None:
        """`bvh` may be a few hundred frames drawn from the whole clip."""
        self.frames: dict[int, Rotation] = {}  # by the file's joint: from our axes to the joint's own, in the T-pose
        self.up = Y  # the up axis that the zero pose suggests
        self.unguided_collars: list[str] = []  # sides whose collar bone is missing, rigid, or of unknown T-pose
        self._bvh, self._rig, self._body = bvh, rig, body
        self._world, self._places = bvh.world({*rig.joints.values(), *rig.spine, *rig.neck})
        offsets = {joint: bvh.position(joint).mean(axis=0) for joint in self._places}
        self._zero = {joint: np.sum([offsets[j] for j in bvh.ancestry(joint)], axis=0) for joint in offsets}
        self._is_human = _is_human(rig, self._zero)
        self._find_trunk()
        for side in ELBOW_HINGES:
            self._find_leg(side)
            self._find_arm(side)

    def _find_trunk(self) -> None:
        rig, parent = self._rig, self._rig.joints["pelvis"]
        if self._is_human:
            across, up = map(_unit, _trunk(rig, self._zero))
            nearest = np.sign(up) * (np.abs(up) == np.abs(up).max())
            self.up = nearest if up @ nearest > 0.94 else up
            self.frames[parent] = _aligning(Y, X, self.up, across)
        else:
            across, up = (self._local(parent, vectors) for vectors in _trunk(rig, self._places))
            self.frames[parent] = _squared(_aligning(X, Y, across, up))
        for joint in [*rig.spine, *rig.neck, *([rig.joints["head"]] if "head" in rig.joints else [])]:
            frame = self._inherited(joint, parent, self.frames[parent])
            self.frames[joint], parent = frame if self._is_human else _squared(frame), joint

    def _find_leg(self, side: str) -> None:
        at, pelvis = self._rig.joints, self._rig.joints["pelvis"]
        hip, knee, ankle, ball = (f"{side}_{part}" for part in ("hip", "knee", "ankle", "foot"))
        self._find_limb((hip, knee, ankle), X, pelvis, self.frames[pelvis])
        if ball not in at:
            return
        frame = self.frames[at[ankle]]
        if not self._is_human:
            ours, theirs = self._bone(ankle, ball)
            theirs = frame.inv().apply(theirs)
            pitch = np.arctan2(theirs[2], theirs[1]) - np.arctan2(ours[2], ours[1])
            self.frames[at[ankle]] = frame = frame * Rotation.from_rotvec(pitch * X)
        self.frames[at[ball]] = self._inherited(at[ball], at[ankle], frame)

    def _find_arm(self, side: str) -> None:
        parent = [self._rig.joints["pelvis"], *self._rig.spine][-1]
        collar = self._rig.joints.get(f"{side}_collar")
        if collar is not None and np.ptp(self._bvh.rotation(collar).as_matrix(), axis=0).max() > 0.02:
            self.frames[collar], parent = self._inherited(collar, parent, self.frames[parent]), collar
        if parent != collar or not self._is_human:
            self.unguided_collars.append(side)
        names = (f"{side}_shoulder", f"{side}_elbow", f"{side}_wrist")
        self._find_limb(names, ELBOW_HINGES[side], parent, self.frames[parent])

    def _find_limb(self, names: tuple[str, str, str], hinge: np.ndarray, parent: int, frame: Rotation) -> None:
        joints = [self._rig.joints[name] for name in names]
        bones = [self._bone(*names[:2]), self._bone(*names[1:])]
        upper, lower = _unit(np.diff([self._places[joint] for joint in joints], axis=0))
        normals = np.cross(upper, lower)
        bent = np.linalg.norm(normals, axis=1, keepdims=True) > LEAST_BEND
        our_normals = _bend_normals(bones[0][0], bones[1][0], hinge, (upper * lower).sum(axis=1))
        for joint, (ours, theirs), our_normal in zip(joints[:2], bones, our_normals, strict=True):
            frame = self._inherited(joint, parent, frame)
            self.frames[joint] = frame = Rotation.align_vectors(theirs, frame.apply(ours))[0] * frame
            if bent.any():
                their_normal = self._local(joint, bent * normals)
                self.frames[joint] = _aligning(ours, (bent * our_normal).mean(axis=0), theirs, their_normal)
            # A human zero pose knows better how the hand or foot is turned than the bone above it does.
            parent, frame = joint, frame if self._is_human else self.frames[joint]
        self.frames[joints[2]] = self._inherited(joints[2], parent, frame)

    def _inherited(self, joint: int, parent: int, frame: Rotation) -> Rotation:
        """The parent's frame as the joint sees it, in the zero pose or the mean pose."""
        return frame if self._is_human else (self._world[joint].inv() * self._world[parent]).mean() * frame

    def _bone(self, start: str, end: str) -> tuple[np.ndarray, np.ndarray]:
        """Its direction in our T-pose, and in the frame of the file's joint."""
        ours, at = self._body.joints[JOINT_INDEX[end]] - self._body.joints[JOINT_INDEX[start]], self._rig.joints
        return _unit(ours), self._local(at[start], self._places[at[end]] - self._places[at[start]])

    def _local(self, joint: int, vectors: np.ndarray) -> np.ndarray:
        """The mean direction of world vectors in the joint's own frame."""
        mean = self._world[joint].inv().apply(vectors).mean(axis=0)
        if not np.linalg.norm(mean) > 1e-9:
            raise unmappable(self._bvh, f"the bones at {self._bvh.joints[joint].name!r} have no length")
        return _unit(mean)


def _bend_normals(
    upper: np.ndarray, lower: np.ndarray, hinge: np.ndarray, cosines: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The normal to our limb's plane at these bends, in each bone's frame. On a splayed leg it is not the hinge."""
    flat_upper, flat_lower = np.cross(upper, hinge), np.cross(lower, hinge)
    cosines = (cosines - (upper @ hinge) * (lower @ hinge)) / np.linalg.norm(flat_upper) / np.linalg.norm(flat_lower)
    at_rest = np.arctan2(np.cross(flat_upper, flat_lower) @ hinge, flat_upper @ flat_lower)
    bends = Rotation.from_rotvec(np.outer(np.arccos(np.clip(cosines, -1, 1)) - at_rest, hinge))
    normals = np.cross(upper, bends.apply(lower))
    return normals, bends.inv().apply(normals)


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
