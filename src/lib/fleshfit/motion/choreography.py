"""From paths of the centre of mass and the feet to joint rotations, for one body's own skeleton."""

from dataclasses import dataclass

import numpy as np
from scipy.spatial.transform import Rotation

from fleshfit.body.model import ShapedBody
from fleshfit.body.skeleton import BODY_JOINTS, JOINT_INDEX
from fleshfit.motion.motion import Clip, Motion

SIDES = {"left": 1.0, "right": -1.0}  # the sign of X
FRAME_RATE = 240.0
# Inverse kinematics snaps a knee straight within milliseconds, which no muscle does.
JOINT_CUTOFF_HZ = 16.0
# A leg starts to run out of length at this share of its full reach, and never passes the second.
EASY_REACH, FULL_REACH = 0.982, 0.998
# Rough shares of the body's mass, each lumped at a joint.
_LIMB_MASSES = {"hip": 0.06, "knee": 0.07, "ankle": 0.03, "shoulder": 0.015, "elbow": 0.022, "wrist": 0.013}
_TRUNK_MASSES = {"pelvis": 0.12, "spine1": 0.1, "spine2": 0.1, "spine3": 0.1, "neck": 0.08, "head": 0.08}
MASS_SHARES = np.array([_TRUNK_MASSES.get(name) or _LIMB_MASSES.get(name.split("_")[-1], 0) for name in BODY_JOINTS])


@dataclass(frozen=True, eq=False)
class Choreography:
    """Everything is sampled at `FRAME_RATE`. Lengths are in metres."""

    centre: np.ndarray  # (frames, 3): the centre of mass, from where it is when standing with the arms down
    balls: dict[str, np.ndarray]  # by side, (frames, 3): the ball of the foot, from its place under the hip
    heel_raises: dict[str, np.ndarray]  # by side, (frames,), degrees
    turns: dict[str, Rotation]  # local rotations of the pelvis and of joints above it


def leg_length(body: ShapedBody) -> float:
    """Hip to knee to ankle, the mean of both legs."""
    legs = body.joints[[[JOINT_INDEX[f"{side}_{part}"] for part in ("hip", "knee", "ankle")] for side in SIDES]]
    return float(np.linalg.norm(np.diff(legs, axis=1), axis=2).sum() / 2)


def centre_of_mass(joints: np.ndarray) -> np.ndarray:
    return MASS_SHARES @ joints[..., : len(BODY_JOINTS), :]


def turn(axes: str, *degrees: np.ndarray | float) -> Rotation:
    """Rotations about fixed axes, in the order given."""
    return Rotation.from_euler(axes, np.stack(np.broadcast_arrays(*degrees), axis=-1), degrees=True)


def perform(name: str, plan: Choreography, body: ShapedBody) -> Motion:
    """The motion whose centre of mass follows the plan exactly, and whose feet do as far as the legs reach."""
    wanted = plan.centre + _standing_centre(body)
    times = np.arange(len(wanted)) / FRAME_RATE
    translation = plan.centre.copy()
    for _ in range(4):  # the legs hold a third of the mass, so this settles quickly
        clip = Clip(_quaternions(plan, body, translation), translation, FRAME_RATE)
        translation = translation + wanted - centre_of_mass(body.skeleton(clip.rotations, translation).joints)
    poses, _ = clip.motion(name, JOINT_CUTOFF_HZ).poses(times)
    skeleton = body.skeleton(Clip.from_poses(poses, translation, FRAME_RATE).rotations)
    return Clip.from_poses(poses, wanted - centre_of_mass(skeleton.joints), FRAME_RATE).motion(name)


def _standing_centre(body: ShapedBody) -> np.ndarray:
    rotations = np.tile(np.eye(3), (len(BODY_JOINTS), 1, 1))
    for side, sign in SIDES.items():
        rotations[JOINT_INDEX[f"{side}_shoulder"]] = turn("z", -75 * sign).as_matrix()
    return centre_of_mass(body.skeleton(rotations).joints) - [0, 0.008 * leg_length(body), 0]


def _quaternions(plan: Choreography, body: ShapedBody, translation: np.ndarray) -> np.ndarray:
    turns = dict(plan.turns)
    pelvis = turns["pelvis"]
    for side in SIDES:
        names = [f"{side}_{part}" for part in ("hip", "knee", "ankle", "foot")]
        hip, knee, ankle, ball = body.joints[[JOINT_INDEX[name] for name in names]]
        foot = turn("x", plan.heel_raises[side])
        hip_at = translation + body.joints[0] + pelvis.apply(hip - body.joints[0])
        ankle_at = plan.balls[side] + ball + [hip[0] - ankle[0], 0, 0] + foot.apply(ankle - ball)
        thigh, bend = _reach(knee - hip, ankle - knee, ankle_at - hip_at)
        toes = turn("x", -0.6 * plan.heel_raises[side] * np.exp(-((plan.balls[side][:, 1] / 0.05) ** 2)))
        turns |= dict(zip(names, [pelvis.inv() * thigh, bend, (thigh * bend).inv() * foot, toes], strict=True))
    quaternions = np.tile([0.0, 0.0, 0.0, 1.0], (len(translation), len(BODY_JOINTS), 1))
    for joint, rotation in turns.items():
        quaternions[:, JOINT_INDEX[joint]] = rotation.as_quat()
    return quaternions


def _reach(thigh: np.ndarray, shin: np.ndarray, goal: np.ndarray) -> tuple[Rotation, Rotation]:
    """The thigh's rotation in the world and the knee's about X that put the ankle at `goal` from the hip."""
    upper, lower = np.hypot(*thigh[1:]), np.hypot(*shin[1:])
    sideways = thigh[0] + shin[0]
    reach = np.sqrt((goal**2).sum(axis=1) - sideways**2) / (upper + lower)
    slack = FULL_REACH - EASY_REACH
    reach = np.minimum(reach, EASY_REACH) + slack * np.tanh(np.maximum(reach - EASY_REACH, 0) / slack)
    flexion = np.arccos(((reach * (upper + lower)) ** 2 - upper**2 - lower**2) / (2 * upper * lower))
    flexion_at_rest = np.arctan2(-shin[2], -shin[1]) - np.arctan2(-thigh[2], -thigh[1])
    bend = turn("x", np.degrees(flexion - flexion_at_rest))
    leg = thigh + bend.apply(shin)
    # Swing forward about X to the goal's depth, then outward about Z.
    depth = goal[:, 2] * np.linalg.norm(leg, axis=1) / np.linalg.norm(goal, axis=1)
    radius = np.hypot(leg[:, 1], leg[:, 2])
    swing = np.arctan2(leg[:, 2], -leg[:, 1]) - np.arcsin(depth / radius)
    spread = np.arctan2(goal[:, 0], -goal[:, 1]) - np.arctan2(sideways, np.sqrt(radius**2 - depth**2))
    return turn("xz", np.degrees(swing), np.degrees(spread)), bend
