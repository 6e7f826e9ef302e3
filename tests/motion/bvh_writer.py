"""Writes a known motion as other programs would: their names, extra joints, zero pose, unit, axes and channels."""

import numpy as np
from scipy.spatial.transform import Rotation

from fleshfit.body.skeleton import BODY_JOINTS, BODY_PARENTS, JOINT_INDEX

# The trunk from the pelvis up; a leg from the hip down; an arm from the collar out. {L} stands for the side. "-" is a
# joint that the skeleton lacks, and a name after "+" is an extra joint half way along the bone.
# fmt: off
NAMINGS = {
    "mixamo": ("mixamorig:", "Hips Spine Spine1 Spine2 Neck Head", "{Left}UpLeg {Left}Leg {Left}Foot {Left}ToeBase",
               "{Left}Shoulder {Left}Arm {Left}ForeArm {Left}Hand"),
    "motionbuilder": ("Character1_", "Hips Spine Spine1 Spine2 Neck+Neck1 Head",
                      "{Left}UpLeg+{Left}UpLegRoll {Left}Leg+{Left}LegRoll {Left}Foot {Left}ToeBase",
                      "{Left}Shoulder {Left}Arm+{Left}ArmRoll {Left}ForeArm+{Left}ForeArmRoll {Left}Hand"),
    "unreal": ("", "pelvis spine_01 spine_02 spine_03 neck_01 head", "thigh_{l} calf_{l} foot_{l} ball_{l}",
               "clavicle_{l} upperarm_{l} lowerarm_{l} hand_{l}"),
    "rigify": ("DEF-", "spine spine.001 spine.002 spine.003 spine.004+spine.005 spine.006",
               "thigh.{L}+thigh.{L}.001 shin.{L}+shin.{L}.001 foot.{L} toe.{L}",
               "shoulder.{L} upper_arm.{L}+upper_arm.{L}.001 forearm.{L}+forearm.{L}.001 hand.{L}"),
    "bandai": ("", "Hips Spine - Chest Neck Head", "UpperLeg_{L} LowerLeg_{L} Foot_{L} Toes_{L}",
               "Shoulder_{L} UpperArm_{L} LowerArm_{L} Hand_{L}"),
    "lafan": ("", "Hips Spine Spine1 Spine2 Neck Head", "{Left}UpLeg {Left}Leg {Left}Foot {Left}Toe",
              "{Left}Shoulder {Left}Arm {Left}ForeArm {Left}Hand"),
    "xsens": ("", "Hips Chest+Chest2 Chest3 Chest4 Neck Head", "{Left}Hip {Left}Knee {Left}Ankle {Left}Toe",
              "{Left}Collar {Left}Shoulder {Left}Elbow {Left}Wrist"),
    "neuron": ("", "Hips Spine+Spine1 Spine2 Spine3 Neck Head", "{Left}UpLeg {Left}Leg {Left}Foot -",
               "{Left}Shoulder {Left}Arm {Left}ForeArm {Left}Hand"),
    "genesis": ("", "hip abdomenLower abdomenUpper+chestLower chestUpper neckLower+neckUpper head",
                "{l}ThighBend+{l}ThighTwist {l}Shin {l}Foot {l}Toe",
                "{l}Collar {l}ShldrBend+{l}ShldrTwist {l}ForearmBend+{l}ForearmTwist {l}Hand"),
    "biped": ("Bip01~", "Pelvis Spine Spine1 Spine2 Neck Head", "{L}~Thigh {L}~Calf {L}~Foot {L}~Toe0",
              "{L}~Clavicle {L}~UpperArm {L}~Forearm {L}~Hand"),
    "makehuman": ("", "root spine05+spine04 spine03+spine02 spine01 neck01+neck02 head",
                  "upperleg01.{L}+upperleg02.{L} lowerleg01.{L}+lowerleg02.{L} foot.{L} toe1-1.{L}",
                  "clavicle.{L} upperarm01.{L}+upperarm02.{L} lowerarm01.{L}+lowerarm02.{L} wrist.{L}"),
    "mocopi": ("", "root torso_1+torso_2 torso_3+torso_4 torso_7 neck_1+neck_2 head",
               "{l}_up_leg {l}_low_leg {l}_foot {l}_toes", "{l}_shoulder {l}_up_arm {l}_low_arm {l}_hand"),
    "kinect": ("", "SpineBase - SpineMid SpineShoulder Neck Head", "Hip{Left} Knee{Left} Ankle{Left} Foot{Left}",
               "- Shoulder{Left} Elbow{Left} Wrist{Left}"),
    "smpl": ("m_avg_", "Pelvis Spine1 Spine2 Spine3 Neck Head", "{L}_Hip {L}_Knee {L}_Ankle {L}_Foot",
             "{L}_Collar {L}_Shoulder {L}_Elbow {L}_Wrist"),
    "acclaim": ("", "root lowerback upperback thorax lowerneck+upperneck head", "{l}femur {l}tibia {l}foot {l}toes",
                "{l}clavicle {l}humerus {l}radius {l}wrist"),
    "vroid": ("J_Bip_", "C_Hips C_Spine C_Chest C_UpperChest C_Neck C_Head",
              "{L}_UpperLeg {L}_LowerLeg {L}_Foot {L}_ToeBase", "{L}_Shoulder {L}_UpperArm {L}_LowerArm {L}_Hand"),
    "german": ("", "Becken Lende Ruecken Brust Hals Kopf", "Huefte_{L} Knie_{L} Knoechel_{L} Zehen_{L}",
               "Schluessel_{L} Oberarm_{L} Unterarm_{L} Gelenk_{L}"),
}
# fmt: on
ARM_DROPS = {"t": 0, "a": 45, "down": 90}


def bvh_text(body, motion, naming="mixamo", rest="t", scale=100.0, world=None, order="ZXY", moving=False, rate=30):
    """`rest` is "t", "a", "down" or "bones" (along X). `moving` adds a static root and position channels."""
    names, world = _names(naming), world or Rotation.identity()
    skeleton = motion.skeleton(body, motion.times(rate))
    joints = []  # name, parent, world rotations, world places
    if moving:
        joints.append(("Reference", -1, Rotation.identity(len(skeleton.joints)), 0 * skeleton.joints[:, 0]))
    last = {-1: len(joints) - 1}
    for joint, parent in enumerate(BODY_PARENTS):
        last[joint] = last[parent]
        if names[joint] == ["-"]:
            continue
        child = max((c for c, p in enumerate(BODY_PARENTS) if p == joint and c not in (13, 14)), default=None)
        turn = world * Rotation.from_matrix(skeleton.rotations[:, joint]) * _zero_pose(body, joint, child, rest, world)
        places = [skeleton.joints[:, joint], (skeleton.joints[:, joint] + skeleton.joints[:, child or joint]) / 2]
        for name, place in zip(names[joint], places, strict=False):
            joints.append((name, last[joint], turn, scale * world.apply(place)))
            last[joint] = len(joints) - 1
    columns = []

    def written(index):
        name, parent, turn, place = joints[index]
        if parent >= 0:
            turn, place = joints[parent][2].inv() * turn, joints[parent][2].inv().apply(place - joints[parent][3])
        channels = [f"{axis}rotation" for axis in order]
        if moving or parent < 0:
            channels = ["Xposition", "Yposition", "Zposition", *channels]
            columns.append(place)
        columns.append(turn.as_euler(order, degrees=True, suppress_warnings=True))
        children = "".join(written(child) for child, joint in enumerate(joints) if joint[1] == index)
        return (
            f"{'ROOT' if parent < 0 else 'JOINT'} {name}\n{{\nOFFSET {' '.join(f'{x:.6f}' for x in place[0])}\n"
            f"CHANNELS {len(channels)} {' '.join(channels)}\n{children or _END}}}\n"
        )

    hierarchy = written(0)
    frames = "".join(" ".join(f"{value:.5f}" for value in row) + "\n" for row in np.hstack(columns))
    return f"HIERARCHY\n{hierarchy}MOTION\nFrames: {len(columns[0])}\nFrame Time: {1 / rate:.7f}\n{frames}"


_END = "End Site\n{\nOFFSET 0 0 0\n}\n"


def _names(naming):
    prefix, trunk, leg, arm = NAMINGS[naming]
    names = dict(zip(("pelvis", "spine1", "spine2", "spine3", "neck", "head"), trunk.split(), strict=True))
    for side in ("left", "right"):
        theirs = f"{leg} {arm}".format(Left=side.title(), L=side[0].upper(), l=side[0]).split()
        parts = ("hip", "knee", "ankle", "foot", "collar", "shoulder", "elbow", "wrist")
        names |= {f"{side}_{part}": name for part, name in zip(parts, theirs, strict=True)}
    return [
        [name if name == "-" else f"{prefix}{name}".replace("~", " ") for name in names[joint].split("+")]
        for joint in BODY_JOINTS
    ]


def _zero_pose(body, joint, child, rest, world):
    """From the joint's own frame to our axes, in the T-pose."""
    sign = -1 if BODY_JOINTS[joint].startswith("right") else 1
    if rest != "bones":
        is_arm = joint >= JOINT_INDEX["left_shoulder"]
        return Rotation.from_euler("z", sign * is_arm * ARM_DROPS[rest], degrees=True) * world.inv()
    if "_" not in BODY_JOINTS[joint]:
        return Rotation.from_euler("xz", [90 * (joint > 0), 90], degrees=True)
    bone = body.joints[child] - body.joints[joint] if child else body.joints[joint] - body.joints[BODY_PARENTS[joint]]
    return Rotation.align_vectors(sign * bone, [1, 0, 0])[0] * Rotation.from_euler("x", 37 * joint, degrees=True)
