"""Reading Biovision hierarchy (BVH) files, in the file's own axes and unit."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import partial
from itertools import islice
from pathlib import Path

import numpy as np
from scipy.spatial.transform import Rotation

from fleshfit.core.errors import FileError
from fleshfit.core.files import PathLike, checked_file
from fleshfit.motion.limits import MAX_FILE_BYTES, check_timing
from fleshfit.motion.quaternions import composed

MAX_JOINTS = 2_000
MAX_VALUES = 250_000_000
MAX_HEADER_CHARACTERS = 4_000_000
MAX_LINE_CHARACTERS = 1_000_000
_CHANNEL = re.compile(r"[xyz](position|rotation|scale)")
_STATEMENT = re.compile(
    r"""\s*(?: (?:ROOT|JOINT)[ \t]+(?P<joint>[^{\n]+) \s*\{
             | (?P<end>End)\b[^{\n]* \s*\{
             | OFFSET (?P<offset>(?:\s+[^\s{}]+){3})
             | CHANNELS \s+(?P<count>\d{1,2})\b (?P<channels>(?:\s+[xyz]\w+)*)
             | (?P<close>\}) )""",
    re.IGNORECASE | re.VERBOSE,
)


@dataclass(eq=False)
class Joint:
    name: str
    parent: int  # -1 for a root
    offset: np.ndarray = field(default_factory=lambda: np.zeros(3))
    channels: dict[str, int] = field(default_factory=dict)  # the column of "zrotation" and so on, in the file's order
    is_end: bool = False


@dataclass(frozen=True, eq=False)
class Bvh:
    path: Path
    joints: list[Joint]  # a parent comes before its children
    values: np.ndarray  # (frames, channels)
    frame_rate: float

    def ancestry(self, joint: int) -> list[int]:
        """From the root down to the joint itself."""
        chain = []
        while joint >= 0:
            chain.append(joint)
            joint = self.joints[joint].parent
        return chain[::-1]

    def rotation(self, joint: int) -> Rotation:
        """The joint's rotation against its parent, in every frame."""
        rotation = None
        for channel, column in self.joints[joint].channels.items():
            if channel.endswith("rotation"):
                half_angle = self.values[:, column] * np.float64(np.pi / 360)
                quaternions = np.zeros((len(half_angle), 4))
                quaternions[:, "xyz".index(channel[0])], quaternions[:, 3] = np.sin(half_angle), np.cos(half_angle)
                turn = Rotation.from_quat(quaternions)
                rotation = turn if rotation is None else composed(rotation, turn)
        return Rotation.identity(len(self.values)) if rotation is None else rotation

    def position(self, joint: int) -> np.ndarray:
        """The joint's place in its parent's frame, in every frame."""
        position = np.tile(self.joints[joint].offset, (len(self.values), 1))
        moves = {"xyz".index(name[0]): at for name, at in self.joints[joint].channels.items() if "position" in name}
        moved = self.values[:, list(moves.values())]
        # Position channels replace the offset, but some exporters fill those that they do not use with zeros.
        if moved.any():
            position[:, list(moves)] = moved
        return position

    def world(self, wanted: set[int]) -> tuple[dict[int, Rotation], dict[int, np.ndarray]]:
        """World rotations and positions, in every frame, of the wanted joints and their ancestors."""
        rotations: dict[int, Rotation] = {}
        positions: dict[int, np.ndarray] = {}
        for joint in sorted({ancestor for tip in wanted for ancestor in self.ancestry(tip)}):
            rotations[joint], positions[joint] = self.rotation(joint), self.position(joint)
            if (parent := self.joints[joint].parent) >= 0:
                positions[joint] = positions[parent] + rotations[parent].apply(positions[joint])
                rotations[joint] = composed(rotations[parent], rotations[joint])
        return rotations, positions


def read_bvh(path: PathLike) -> Bvh:
    path = checked_file(path, MAX_FILE_BYTES)
    with path.open(encoding="utf-8-sig", errors="replace") as file:
        # Exporters under some locales write decimal commas. A comma has no other use in the format.
        lines = (line.replace(",", ".") for line in iter(partial(file.readline, MAX_LINE_CHARACTERS), ""))
        lines = (line for line in lines if line.strip() and not line.lstrip().startswith("#"))
        joints = _joints(path, _hierarchy(path, lines))
        count = _labelled(path, lines, "Frames")
        frame_time = _labelled(path, lines, "Frame Time")
        frame_rate = _frame_rate(frame_time)
        check_timing(path, count, frame_rate)
        return Bvh(path, joints, _frames(path, lines, int(count), sum(len(j.channels) for j in joints)), frame_rate)


def _hierarchy(path: Path, lines: Iterator[str]) -> str:
    if next(lines, "").strip().upper() != "HIERARCHY":
        raise FileError(path, "not a BVH file in UTF-8 or ASCII: it does not start with HIERARCHY")
    kept: list[str] = []
    size = 0
    for line in lines:
        if line.strip().upper() == "MOTION":
            return "\n".join(kept)
        kept.append(" ".join(line.split()))
        if (size := size + len(line)) > MAX_HEADER_CHARACTERS:
            raise FileError(path, f"no MOTION section in the first {MAX_HEADER_CHARACTERS:,} characters")
    raise FileError(path, "cut off: it has no MOTION section")


def _joints(path: Path, text: str) -> list[Joint]:
    joints: list[Joint] = []
    current, at, columns = -1, 0, 0
    while at < len(text):
        found = _STATEMENT.match(text, at)
        if not found or (current < 0 and not found["joint"]):
            raise FileError(path, f"cannot read the hierarchy at {text[at:].strip().splitlines()[0][:40]!r}")
        at = found.end()
        if found["joint"] or found["end"]:
            name = found["joint"].strip() if found["joint"] else f"end of {joints[current].name}"
            joints.append(Joint(name, current, is_end=not found["joint"]))
            if (current := len(joints) - 1) >= MAX_JOINTS:
                raise FileError(path, f"has more than the limit of {MAX_JOINTS:,} joints")
        elif found["offset"]:
            joints[current].offset = np.array([_number(path, word, "an OFFSET") for word in found["offset"].split()])
        elif found["count"]:
            names = found["channels"].lower().split()
            if not len(set(names)) == len(names) == int(found["count"]) or not all(map(_CHANNEL.fullmatch, names)):
                raise FileError(path, f"cannot read the CHANNELS of {joints[current].name!r}")
            joints[current].channels = {name: columns + index for index, name in enumerate(names)}
            columns += len(names)
        else:
            current = joints[current].parent
    if current >= 0:
        raise FileError(path, f"the brace of {joints[current].name!r} is never closed")
    if not any(joint.channels for joint in joints):
        raise FileError(path, "no joint has CHANNELS")
    return joints


def _number(path: Path, word: str, what: str) -> float:
    try:
        if abs(value := float(word)) < 1e12:
            return value
    except ValueError:
        pass
    raise FileError(path, f"{what} is {word[:20]!r}, which is not a usable number")


def _labelled(path: Path, lines: Iterator[str], label: str) -> float:
    name, _, value = next(lines, "").partition(":")
    if name.lower().split() != label.lower().split():
        raise FileError(path, f"cut off or damaged: '{label}:' is missing after MOTION")
    return _number(path, value.strip(), f"'{label}'")


def _frame_rate(frame_time: float) -> float:
    """Exporters round 1/120 to 0.008333 and the like; the whole number is what they mean."""
    rate = 1 / frame_time if frame_time > 1e-9 else 0.0
    return float(round(rate)) if abs(rate - round(rate)) < 5e-4 * rate else rate


def _frames(path: Path, lines: Iterator[str], count: int, channels: int) -> np.ndarray:
    if count * channels > MAX_VALUES:
        raise FileError(path, f"has {count:,} frames of {channels} values; the limit is {MAX_VALUES:,} values")
    blocks, read = [], 0
    while block := list(islice(lines, min(4096, count + 2 - read))):
        try:
            values = np.loadtxt(block, np.float32, ndmin=2, comments=None)
        except ValueError:
            values = np.empty((0, 0), np.float32)
        if values.shape != (len(block), channels) or not (np.abs(values) < 1e12).all():
            raise _bad_frame(path, block, read, channels)
        blocks.append(values)
        read += len(block)
    # Some exporters write the last frame's number in place of the count.
    if not count <= read <= count + 1:
        cause = f"cut off: it has {read:,}" if read < count else "it has more than that"
        raise FileError(path, f"should have {count:,} frames, but {'is ' * (read < count)}{cause}")
    return np.concatenate(blocks)


def _bad_frame(path: Path, block: list[str], before: int, channels: int) -> FileError:
    for frame, line in enumerate(block, before + 1):
        if len(words := line.split()) != channels:
            return FileError(path, f"cut off or damaged: frame {frame} has {len(words)} values, not {channels}")
        for word in words:
            _number(path, word, f"a value in frame {frame}")
    return FileError(path, f"frames {before + 1} to {before + len(block)} hold something other than numbers")
