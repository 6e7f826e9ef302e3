"""Full Anny (104 bones, every blend shape) in this project's axes, posed by SMPL's 24 joint rotations."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np
from scipy.sparse import csr_array
from scipy.spatial.transform import Rotation

from fleshfit.body.skeleton import SMPL_JOINTS, SMPL_PARENTS
from fleshfit.core.rotations import rotation_matrices

# Anny is Z up and faces -Y.
_TO_Y_UP = np.array([[1.0, 0, 0], [0, 0, 1], [0, -1, 0]])
_SIDES = {"left": ("L", 1.0), "right": ("R", -1.0)}
# The bones at whose heads a joint turns. The first gives the joint's place; bones below follow until the next joint.
_CENTRE_BONES = {"spine1": "spine03", "spine2": "spine02", "spine3": "spine01", "neck": "neck01", "head": "head"}
_SIDE_BONES = {
    "hip": ["upperleg01"],
    "knee": ["lowerleg01"],
    "ankle": ["foot"],
    "foot": ["toe3-1", "toe1-1", "toe2-1", "toe4-1", "toe5-1"],
    "collar": ["clavicle"],
    "shoulder": ["upperarm01"],
    "elbow": ["lowerarm01"],
    "wrist": ["wrist"],
    "hand": ["finger3-1", "finger2-1", "finger4-1", "finger5-1"],
}
JOINT_BONES = {
    "pelvis": ["spine04"],
    **{joint: [bone] for joint, bone in _CENTRE_BONES.items()},
    **{
        f"{side}_{joint}": [f"{bone}.{suffix}" for bone in bones]
        for side, (suffix, _) in _SIDES.items()
        for joint, bones in _SIDE_BONES.items()
    },
}
# Flesh twists gradually along a limb: (bone, the next bone, joint, share of that joint's twist added to the bone).
_TWISTS = [
    ("upperleg01", "upperleg02", "hip", -0.5),
    ("upperarm01", "upperarm02", "shoulder", -0.5),
    ("lowerarm01", "lowerarm02", "elbow", -0.6),
    ("lowerarm02", "wrist", "wrist", 0.5),
]
_FINGER_SPREAD_DEGREES = {2: 4.0, 3: 0.0, 4: -4.0, 5: -9.0}
_FINGER_CURL_SHARE = 0.8
_COLLAR_LIFT_DEGREES = 8.0
_LEG_SPREAD_DEGREES = 3.0


@dataclass(frozen=True, eq=False)
class AnnyRig:
    anny: Any
    faces: np.ndarray
    bones: dict[str, int]
    parents: list[int]
    weights: csr_array  # (vertices, bones)
    owners: np.ndarray  # (bones,), the SMPL joint that each follows

    @property
    def local_changes(self) -> list[str]:
        return self.anny.local_change_labels

    @property
    def joint_weights(self) -> np.ndarray:
        """Anny's skinning weights, merged onto SMPL's joints."""
        return self.weights @ np.eye(len(SMPL_JOINTS))[self.owners]

    def bodies(self, phenotypes: Mapping[str, Any], changes: Mapping[str, Any]) -> list[AnnyBody]:
        rest = self.anny(phenotype_kwargs=dict(phenotypes), local_changes_kwargs=dict(changes))
        vertices, heads = (rest[key].double().numpy() @ _TO_Y_UP.T for key in ("rest_vertices", "rest_bone_heads"))
        return [AnnyBody(self, *one) for one in zip(vertices, heads, strict=True)]


@cache
def anny_rig(topology: str = "notoes") -> AnnyRig:
    """Anny's first load takes about two minutes; it then keeps a cache of its own."""
    import anny

    model = anny.Anny(
        topology=topology,
        phenotypes="all",
        local_changes="all",
        extrapolate_phenotypes=True,
        skinning_method="lbs",
        phenotype_blendshapes="original",
    ).float()
    bones = {name: index for index, name in enumerate(model.bone_labels)}
    starts = {bones[bone]: SMPL_JOINTS.index(joint) for joint, names in JOINT_BONES.items() for bone in names}
    owners = np.zeros(len(bones), int)
    for bone, parent in enumerate(model.bone_parents):
        owners[bone] = starts.get(bone, owners[parent])
    weights = model.dense_vertex_bone_weights.double().numpy().reshape(-1, len(bones))
    weights = csr_array(weights / weights.sum(1, keepdims=True))
    return AnnyRig(model, model.faces.numpy(), bones, list(model.bone_parents), weights, owners)


@dataclass(frozen=True, eq=False)
class AnnyBody:
    """One person, in Anny's own rest pose (arms lowered, elbows bent)."""

    rig: AnnyRig
    rest_vertices: np.ndarray
    heads: np.ndarray  # (bones, 3)

    def posed(self, pose: np.ndarray | None = None, slack: np.ndarray | None = None) -> tuple[np.ndarray, np.ndarray]:
        """Vertices and SMPL joints for rotation vectors (24, 3) from the T-pose, the pelvis at the origin.

        `slack` (bones, 3) turns single bones further, as no 24-joint model can.
        """
        rig = self.rig
        turns = self._t_pose_turns()
        if pose is not None:
            turns = self._pose_turns(pose, turns) @ turns
        if slack is not None:
            turns = turns @ rotation_matrices(slack)
        heads = self.heads.copy()
        for bone, parent in enumerate(rig.parents[1:], 1):
            heads[bone] = heads[parent] + turns[parent] @ (self.heads[bone] - self.heads[parent])
        heads -= heads[rig.bones[JOINT_BONES["pelvis"][0]]]
        shifts = heads - np.einsum("bij,bj->bi", turns, self.heads)
        blended = (rig.weights @ turns.reshape(-1, 9)).reshape(-1, 3, 3)
        vertices = np.einsum("vij,vj->vi", blended, self.rest_vertices) + rig.weights @ shifts
        return vertices, heads[[rig.bones[JOINT_BONES[joint][0]] for joint in SMPL_JOINTS]]

    def _span(self, bone: str, tip: str) -> np.ndarray:
        span = self.heads[self.rig.bones[tip]] - self.heads[self.rig.bones[bone]]
        return span / np.linalg.norm(span)

    def _t_pose_turns(self) -> np.ndarray:
        """Each bone's world rotation from Anny's rest pose to a T-pose with flat hands, palms down."""
        turn: dict[str, np.ndarray] = {}
        for s, sign in _SIDES.values():
            outward, spread = np.array([sign, 0, 0]), np.radians(_LEG_SPREAD_DEGREES)
            down = np.array([sign * np.sin(spread), -np.cos(spread), 0])
            leg = _swing(np.eye(3), self._span(f"upperleg01.{s}", f"foot.{s}"), down)
            # Knees are straightened as seen from the side only: knock knees and bow legs are shape.
            for bone, tip, lean in (("upperleg01", "lowerleg01", 0.015), ("lowerleg01", "foot", -0.055)):
                span = self._span(f"{bone}.{s}", f"{tip}.{s}")
                turn[f"{bone}.{s}"] = _swing(leg, span, np.array([*(leg @ span)[:2], lean]))
            turn[f"foot.{s}"] = np.eye(3)
            turn[f"clavicle.{s}"] = rotation_matrices(np.radians([0, 0, sign * _COLLAR_LIFT_DEGREES]))
            upper = _swing(np.eye(3), self._span(f"upperarm01.{s}", f"lowerarm01.{s}"), outward)
            lower = _swing(upper, self._span(f"lowerarm01.{s}", f"wrist.{s}"), outward)
            palm = [self._span(f"wrist.{s}", f"finger3-1.{s}"), self._span(f"finger5-1.{s}", f"finger2-1.{s}")]
            hand = Rotation.align_vectors([outward, [0, 0, 1]], palm, weights=[np.inf, 1])[0].as_matrix()
            turn |= {f"upperarm01.{s}": upper, f"lowerarm01.{s}": lower, f"wrist.{s}": hand}
            for finger, degrees in _FINGER_SPREAD_DEGREES.items():
                along = np.array([sign, 0, np.radians(degrees)])
                first, second, third = (f"finger{finger}-{part}.{s}" for part in (1, 2, 3))
                turn[first] = _swing(hand, self._span(first, second), along)
                turn[second] = _swing(turn[first], self._span(second, third), along)
        turns = np.tile(np.eye(3), (len(self.heads), 1, 1))
        for name, index in self.rig.bones.items():
            turns[index] = turn.get(name, turns[self.rig.parents[index]])
        return turns

    def _pose_turns(self, pose: np.ndarray, t_pose_turns: np.ndarray) -> np.ndarray:
        """Each bone's world rotation from the T-pose to `pose`."""
        bones = self.rig.bones
        world = rotation_matrices(pose)
        for joint, parent in enumerate(SMPL_PARENTS[1:], 1):
            world[joint] = world[parent] @ world[joint]
        turns = world[self.rig.owners]
        for side, (s, _) in _SIDES.items():
            for bone, tip, joint_name, share in _TWISTS:
                axis = t_pose_turns[bones[f"{bone}.{s}"]] @ self._span(f"{bone}.{s}", f"{tip}.{s}")
                quaternion = Rotation.from_rotvec(pose[SMPL_JOINTS.index(f"{side}_{joint_name}")]).as_quat(True)
                twist = 2 * np.arctan2(quaternion[:3] @ axis, quaternion[3])
                turns[bones[f"{bone}.{s}"]] @= rotation_matrices(share * twist * axis)
            # Bending the one hand joint curls all three phalanges, so that it can make a fist.
            curl = pose[SMPL_JOINTS.index(f"{side}_hand")] * [0, 0, _FINGER_CURL_SHARE]
            for finger in _FINGER_SPREAD_DEGREES:
                for part in (2, 3):
                    turns[bones[f"finger{finger}-{part}.{s}"]] @= rotation_matrices((part - 1) * curl)
        return turns


def _swing(start: np.ndarray, rest_direction: np.ndarray, target: np.ndarray) -> np.ndarray:
    """`start`, followed by the least rotation that brings a bone onto `target`."""
    now = start @ rest_direction
    axis = np.cross(now, target)
    sine = np.linalg.norm(axis)
    return rotation_matrices(axis * np.arctan2(sine, now @ target) / max(sine, 1e-12)) @ start
