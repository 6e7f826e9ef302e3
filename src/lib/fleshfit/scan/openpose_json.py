"""OpenPose's JSON for one picture: BODY_25 or COCO-18, with or without hands and face."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from fleshfit.core.errors import FileError
from fleshfit.core.files import checked_file
from fleshfit.scan.triangulation import Detections

MAX_JSON_BYTES = 5_000_000

# fmt: off
BODY_25 = (
    "nose", "neck", "right_shoulder", "right_elbow", "right_wrist", "left_shoulder", "left_elbow", "left_wrist",
    "mid_hip", "right_hip", "right_knee", "right_ankle", "left_hip", "left_knee", "left_ankle", "right_eye", "left_eye",
    "right_ear", "left_ear", "left_big_toe", "left_small_toe", "left_heel", "right_big_toe", "right_small_toe",
    "right_heel",
)
# fmt: on
COCO_18 = BODY_25[:8] + BODY_25[9:19]
_HAND = [f"{finger}{number}" for finger in ("thumb", "index", "middle", "ring", "pinky") for number in (1, 2, 3, 4)]
_FACE = {8: "chin", 48: "right_mouth", 54: "left_mouth", 68: "right_pupil", 69: "left_pupil"}
# For each list in the file, the names of its points by its length. None marks a point that we do not use.
_LAYOUTS: dict[str, dict[int, Sequence[str | None]]] = {
    "pose": {25: BODY_25, 18: COCO_18},
    "hand_left": {21: [None, *(f"left_{name}" for name in _HAND)]},
    "hand_right": {21: [None, *(f"right_{name}" for name in _HAND)]},
    "face": {70: [_FACE.get(index) for index in range(70)]},
}


def read_detections(paths: Sequence[Path]) -> Detections:
    """The joints of one body, from a file for each view."""
    views = [read_person(path) for path in paths]
    names = tuple(dict.fromkeys(name for view in views for name in view))
    if not names:
        raise FileError(paths[0].parent, "OpenPose found nobody in any view")
    values = np.array([[view.get(name, np.zeros(3)) for name in names] for view in views])
    return Detections(names, values[..., :2], values[..., 2])


def read_person(path: Path) -> dict[str, np.ndarray]:
    """x, y and confidence by name; empty if nobody was seen. Of several people, the one seen best."""
    try:
        people = [
            _named_points(person) for person in json.loads(checked_file(path, MAX_JSON_BYTES).read_bytes())["people"]
        ]
    except (json.JSONDecodeError, UnicodeDecodeError, RecursionError) as error:
        raise FileError(path, f"not JSON, or cut off ({error})") from error
    except (KeyError, TypeError, AttributeError, OverflowError) as error:
        raise FileError(
            path, "not OpenPose's output: it needs a list of people, each with pose_keypoints_2d"
        ) from error
    except (ValueError, OSError) as error:
        raise FileError(path, str(error)) from error
    person = max(people, key=lambda points: sum(point[2] for point in points.values()), default={})
    if _is_body_25b(person):
        raise FileError(path, "its points are in BODY_25B's order: run OpenPose with --model_pose BODY_25 or COCO")
    return person


def _named_points(person: dict[str, Any]) -> dict[str, np.ndarray]:
    points = {}
    for part, layouts in _LAYOUTS.items():
        values = np.array(person.get(f"{part}_keypoints_2d", person.get(f"{part}_keypoints", [])), float)
        if values.size == 0 and part != "pose":
            continue
        if values.ndim != 1 or values.size / 3 not in layouts or not (abs(values) < 1e6).all():
            expected = " or ".join(str(3 * count) for count in layouts)
            raise ValueError(f"{part}_keypoints_2d must be {expected} finite numbers, and has {values.size} values")
        rows = zip(layouts[values.size // 3], values.reshape(-1, 3), strict=True)
        points.update({name: row for name, row in rows if name})
    return points


def _is_body_25b(person: dict[str, np.ndarray]) -> bool:
    """The file does not name its order. Points 1-4 are all on the head in BODY_25B, and 15-18 in BODY_25."""
    groups = [
        [person[name][:2] for name in names if name in person and person[name][2] > 0]
        for names in (BODY_25[1:5], BODY_25[15:19])
    ]
    return min(map(len, groups)) >= 2 and 3 * np.ptp(groups[0], axis=0).max() < np.ptp(groups[1], axis=0).max()
