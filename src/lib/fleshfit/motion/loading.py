"""One way in for every motion: a built-in name, a BVH file or an AMASS file."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import yaml

from fleshfit.body.loading import load_model
from fleshfit.body.model import ShapedBody
from fleshfit.core.axes import AXES, axis_named
from fleshfit.core.errors import FileError, FleshfitError
from fleshfit.core.files import PathLike, checked_file
from fleshfit.motion.amass import Z_UP_TO_Y_UP, read_amass
from fleshfit.motion.builtin import BUILTIN, builtin_motion
from fleshfit.motion.bvh import read_bvh
from fleshfit.motion.cleaning import without_calibration, without_glitches
from fleshfit.motion.motion import Motion
from fleshfit.motion.placing import find_up, placed
from fleshfit.motion.retarget import retarget

MAX_JOINT_MAP_BYTES = 100_000


@dataclass(frozen=True)
class MotionSettings:
    """How a recorded clip is prepared. The built-in motions need none of it."""

    cutoff_hz: float | None = 10.0  # motion at this frequency is halved, and jitter above it removed; None keeps all
    repair: bool = True  # drop calibration poses, remove spikes and blend jumps
    up: str | None = None  # the file's up axis, such as "z" or "-y"; None finds it

    def __post_init__(self) -> None:
        if self.cutoff_hz is not None and not self.cutoff_hz >= 1:
            raise FleshfitError(f"cutoff_hz must be at least 1, or null for no filter, not {self.cutoff_hz}")
        if self.up is not None:
            axis_named(self.up)


def load_motion(
    source: PathLike,
    body: ShapedBody | None = None,
    *,
    joint_map: Mapping[str, str] | PathLike | None = None,
    settings: MotionSettings | None = None,
) -> Motion:
    """The motion for `body` (by default the open model's mean), on the floor that it stands on in the T-pose.

    `joint_map`, or the YAML or JSON file that holds it, takes our joint names to those of a BVH file.
    """
    body, settings = body or load_model().shaped(), settings or MotionSettings()
    if (name := str(source).lower().replace("-", "_")) in BUILTIN:
        return builtin_motion(name, body)
    path = Path(source)
    up = axis_named(settings.up) if settings.up else None
    if path.suffix.lower() == ".bvh":
        if joint_map is not None and not isinstance(joint_map, Mapping):
            joint_map = read_joint_map(joint_map)
        clip, expected_up = retarget(read_bvh(path), body, joint_map)
    elif path.suffix.lower() == ".npz":
        clip, expected_up = read_amass(path, body), AXES["+y"]
        up = None if up is None else Z_UP_TO_Y_UP.apply(up)
    else:
        raise FileError(path, f"a motion is a .bvh file, an AMASS .npz file, or one of {', '.join(BUILTIN)}")
    if len(clip) < 2:
        raise FileError(path, "has one frame: a pose, not a motion")
    clip = without_calibration(clip) if settings.repair else clip
    clip = placed(clip, body, find_up(clip, body, expected_up) if up is None else up)
    return (without_glitches(clip) if settings.repair else clip).motion(path.stem, settings.cutoff_hz)


def read_joint_map(path: PathLike) -> dict[str, str]:
    try:
        # The base loader keeps every name as text: a joint may be called 007, or No.
        joint_map = yaml.load(checked_file(path, MAX_JOINT_MAP_BYTES).read_bytes(), yaml.BaseLoader)
    except (yaml.YAMLError, RecursionError) as error:
        raise FileError(path, f"not YAML or JSON ({error})") from error
    if not isinstance(joint_map, dict) or not all(isinstance(name, str) for name in joint_map.values()):
        raise FileError(path, "a joint map has one line a joint, such as 'left_wrist: LeftHand'")
    return joint_map
