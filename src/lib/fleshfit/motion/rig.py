"""Finding the body's parts in another program's skeleton.

Exporters disagree on most names: `LeftShoulder` is a collar bone or an upper arm, `LeftLeg` a thigh or a shin. They do
agree on hands, feet and head. So only those are found by name, and the rest by walking up the hierarchy from them.
"""

import re
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from fleshfit.body.skeleton import BODY_JOINTS
from fleshfit.core.errors import FileError
from fleshfit.motion.bvh import Bvh

# In order of preference: where there is both an ankle and a foot, the foot is the ball.
_NAMES = {"ankle": ("ankle", "foot"), "wrist": ("wrist", "hand")}
_LIMBS = (("ankle", "knee", "hip"), ("wrist", "elbow", "shoulder"))
_SIDE_WORDS = {"left": ("left", "l", "lf", "lt"), "right": ("right", "r", "rt")}
_HELPER = re.compile("twist|roll|dummy|helper|tweak")
_OTHER_WORDS = {"ik", "target", "pole", "end", "nub", "top", "tip", "thumb", "index", "middle", "ring", "pinky", "mch"}
_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+")


@dataclass(frozen=True)
class Rig:
    joints: dict[str, int]  # our names to the file's joints; collars, balls of the feet and the head may be missing
    spine: list[int]  # above the pelvis, up to the joint that carries the arms
    neck: list[int]  # from there to below the head


def find_rig(bvh: Bvh, joint_map: Mapping[str, str] | None = None) -> Rig:
    """Match the skeleton to ours. `joint_map` names any of our joints in the file, and overrides what is found."""
    given = _resolved(bvh, joint_map or {})
    joints = dict(given)
    for side in _SIDE_WORDS:
        for end, middle, top in _LIMBS:
            below = joints.get(f"{side}_{end}")
            if below is None:
                below = joints[f"{side}_{end}"] = _named(bvh, side, end)
            for part in (middle, top):
                name = f"{side}_{part}"
                below = joints[name] = given[name] if name in given else _joint_above(bvh, below, name)
        ankle = joints[f"{side}_ankle"]
        toes = [j for j in _matching(bvh, side, ("toe", "toes", "toebase", "ball", "foot")) if j != ankle]
        if toes := [toe for toe in toes if ankle in bvh.ancestry(toe)]:
            joints.setdefault(f"{side}_foot", toes[0])
    pelvis = joints.setdefault("pelvis", _fork(bvh, joints["left_hip"], joints["right_hip"]))
    arms = _fork(bvh, joints["left_shoulder"], joints["right_shoulder"])
    for side in _SIDE_WORDS:
        if between := _below(bvh, arms, joints[f"{side}_shoulder"])[:-1]:
            joints.setdefault(f"{side}_collar", between[-1])
    # 3ds Max hangs the arms from the neck.
    chest = given.get("spine3", bvh.joints[arms].parent if "neck" in _words(bvh.joints[arms].name) else arms)
    spine = [given[name] for name in ("spine1", "spine2", "spine3") if name in given]
    spine = spine if len(spine) == 3 else _below(bvh, _fork(bvh, pelvis, chest), chest)
    if heads := [head for head in _matching(bvh, None, ("head",)) if chest in bvh.ancestry(head)[:-1]]:
        joints.setdefault("head", heads[0])
    neck = _below(bvh, chest, joints["head"])[:-1] if "head" in joints else []
    limbs = [joints[f"{side}_{part}"] for side in _SIDE_WORDS for limb in _LIMBS for part in limb]
    if len({*limbs, pelvis}) <= len(limbs):
        raise unmappable(bvh, "the limbs do not each have three joints of their own")
    return Rig(joints, spine, [given["neck"]] if "neck" in given else neck)


def unmappable(bvh: Bvh, cause: str) -> FileError:
    names = ", ".join(joint.name for joint in bvh.joints if not joint.is_end)
    return FileError(
        bvh.path,
        f"cannot map this skeleton: {cause}. Give --joint-map a YAML file with lines such as 'left_wrist: NAME' for "
        f"left_wrist, right_wrist, left_ankle, right_ankle and head. The file's joints are: {names}",
    )


def _resolved(bvh: Bvh, joint_map: Mapping[str, str]) -> dict[str, int]:
    # The reader turns commas into points and runs of blanks into one.
    names = [joint.name for joint in bvh.joints]
    joints = {}
    for ours, theirs in joint_map.items():
        if ours not in BODY_JOINTS:
            raise FileError(bvh.path, f"the joint map has {ours!r} on the left; use any of {', '.join(BODY_JOINTS)}")
        theirs = " ".join(theirs.replace(",", ".").split())
        if theirs not in names:
            raise unmappable(bvh, f"the joint map names {theirs!r}, which is not in the file")
        joints[ours] = names.index(theirs)
    return joints


def _words(name: str) -> list[str]:
    """`mixamorig:LeftUpLeg`, `Bip01 L Thigh`, `thigh.L` and `lThigh` as lower-case words, without digits."""
    words = [word.lower() for word in _WORD.findall(re.split(r"[:|]", name)[-1])]
    joined = (re.fullmatch(r"(left|right|l|r)(hand|wrist|foot|ankle|toes?|toebase)", word) for word in words)
    return [part for word, match in zip(words, joined, strict=True) for part in (match.groups() if match else [word])]


def _matching(bvh: Bvh, side: str | None, parts: tuple[str, ...]) -> list[int]:
    matches = []
    for index, joint in enumerate(bvh.joints):
        words = set(_words(joint.name))
        on_side = side is None or not words.isdisjoint(_SIDE_WORDS[side])
        is_other = joint.is_end or words & _OTHER_WORDS or any(map(_HELPER.search, words))
        if on_side and words.intersection(parts) and not is_other:
            matches.append(index)
    return matches


def _named(bvh: Bvh, side: str, part: str) -> int:
    for name in _NAMES[part]:
        # A control that floats beside the skeleton has no limb above it.
        matches = [joint for joint in _matching(bvh, side, (name,)) if len(bvh.ancestry(joint)) > 3]
        if any(matches[0] not in bvh.ancestry(joint) for joint in matches):
            raise unmappable(bvh, f"more than one joint could be the {side} {part}")
        if matches:
            return matches[0]
    raise unmappable(bvh, f"no joint is named like a {side} {' or '.join(_NAMES[part])}")


def _joint_above(bvh: Bvh, joint: int, name: str) -> int:
    """The next joint that bends. Twist bones, second halves of a bone and bones without length do not count."""
    length = 0.0
    while (parent := bvh.joints[joint].parent) >= 0:
        length += float(np.abs(bvh.position(joint)[0]).sum())
        joint, above = parent, bvh.joints[parent].parent
        words = _words(bvh.joints[joint].name)
        is_second_half = above >= 0 and len(words) > 1 and _is_segment(words, _words(bvh.joints[above].name))
        if length > 0 and not any(map(_HELPER.search, words)) and not is_second_half:
            return joint
    raise unmappable(bvh, f"there is no joint left for {name}")


def _is_segment(words: list[str], parent_words: list[str]) -> bool:
    """`lowerleg02` under `lowerleg01`, but not `leg2` under `leg1`, which is a knee."""
    return words == parent_words and bool(re.search("up|low|fore|thigh|shin|calf", "".join(words)))


def _fork(bvh: Bvh, one: int, other: int) -> int:
    shared = set(bvh.ancestry(one)) & set(bvh.ancestry(other))
    if not shared:
        raise unmappable(bvh, "its limbs hang from different roots")
    return max(shared)


def _below(bvh: Bvh, top: int, bottom: int) -> list[int]:
    """The joints under `top`, down to and with `bottom`."""
    return [joint for joint in bvh.ancestry(bottom) if joint > top]
