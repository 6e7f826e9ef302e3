"""Carrying a BVH clip over to a body: limbs point as the actor's did, and the hips travel in step with the legs."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
from scipy.spatial.transform import Rotation

from fleshfit.body.model import ShapedBody
from fleshfit.body.skeleton import BODY_JOINTS, BODY_PARENTS, JOINT_INDEX
from fleshfit.motion.bvh import Bvh
from fleshfit.motion.choreography import SIDES, leg_length
from fleshfit.motion.motion import Clip
from fleshfit.motion.quaternions import composed
from fleshfit.motion.rig import Rig, find_rig
from fleshfit.motion.tpose import TPose

STUDIED_FRAMES = 500
BLOCK_FRAMES = 8192
COLLAR_SWING = np.radians(11)


def retarget(bvh: Bvh, body: ShapedBody, joint_map: Mapping[str, str] | None = None) -> tuple[Clip, np.ndarray]:
    """The clip in metres but still in the file's axes, and the axis that its skeleton suggests is up."""
    studied = replace(bvh, values=bvh.values[:: 1 + len(bvh.values) // STUDIED_FRAMES])
    rig = find_rig(studied, joint_map)
    tpose = TPose(studied, rig, body)
    legs = [[rig.joints[f"{side}_{part}"] for part in ("hip", "knee", "ankle")] for side in SIDES]
    _, places = studied.world({joint for leg in legs for joint in leg})
    bones = np.linalg.norm(np.diff([[places[joint] for joint in leg] for leg in legs], axis=1), axis=-1)
    scale = leg_length(body) / np.median(bones.sum(axis=1))
    blocks = [
        _block(replace(bvh, values=bvh.values[start : start + BLOCK_FRAMES]), rig, tpose, body, scale)
        for start in range(0, len(bvh.values), BLOCK_FRAMES)
    ]
    quaternions, translation = map(np.concatenate, zip(*blocks, strict=True))
    return Clip(quaternions, translation, bvh.frame_rate), tpose.up


def _block(bvh: Bvh, rig: Rig, tpose: TPose, body: ShapedBody, scale: float) -> tuple[np.ndarray, np.ndarray]:
    rotations, places = bvh.world(set(tpose.frames))
    theirs = {joint: composed(rotations[joint], frame) for joint, frame in tpose.frames.items()}
    world = {name: theirs[joint] for name, joint in rig.joints.items() if joint in theirs}
    spine = [world["pelvis"], *(theirs[joint] for joint in rig.spine)]
    for third in (1, 2, 3):
        world[f"spine{third}"] = _along(spine, third / 3)
    neck = [spine[-1], *(theirs[joint] for joint in rig.neck)]
    world.setdefault("head", neck[-1])
    world["neck"] = _along([*neck, world["head"]], 1 / 2)
    for side in tpose.unguided_collars:
        collar = world.get(f"{side}_collar", world["spine3"])
        world[f"{side}_collar"] = _following_the_arm(collar, world[f"{side}_shoulder"], SIDES[side])
    local = [world["pelvis"].as_quat()]
    for name, parent in zip(BODY_JOINTS[1:], BODY_PARENTS[1:], strict=True):
        above = world[BODY_JOINTS[parent]]
        local.append(composed(above.inv(), world.setdefault(name, above)).as_quat())
    their_hips = (places[rig.joints["left_hip"]] + places[rig.joints["right_hip"]]) / 2
    our_hips = body.joints[[JOINT_INDEX["left_hip"], JOINT_INDEX["right_hip"]]].mean(axis=0)
    pelvis = scale * their_hips - world["pelvis"].apply(our_hips - body.joints[0])
    return np.stack(local, axis=1), pelvis - body.joints[0]


def _along(chain: list[Rotation], share: float) -> Rotation:
    """The rotation part of the way along a chain, which lets any number of spine joints drive our three."""
    index, rest = divmod(round(share * (len(chain) - 1), 6), 1)
    start = chain[int(index)]
    return composed(start, composed(start.inv(), chain[int(index) + 1]) ** rest) if rest else start


def _following_the_arm(collar: Rotation, arm: Rotation, sign: float) -> Rotation:
    """A collar bone that drops and lifts with its arm. Left as in the T-pose, it would shrug whenever the arm hangs."""
    lift = composed(collar.inv(), arm).apply([sign, 0, 0])[:, 1]
    return composed(collar, Rotation.from_rotvec(np.outer(lift, [0, 0, sign * COLLAR_SWING])))
