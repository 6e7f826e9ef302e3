"""From a scan file to the pictures that OpenPose is to read: cleared of clutter, upright, and facing view 1."""

from pathlib import Path

import numpy as np

from fleshfit.core.axes import AXES, axis_named
from fleshfit.core.errors import FileError
from fleshfit.fit.capture.clutter import NoSubjectError
from fleshfit.fit.capture.frame import upright
from fleshfit.fit.capture.subject import find_subject
from fleshfit.fit.known import Known
from fleshfit.scan.joints import JointSettings, find_joints, staging
from fleshfit.scan.openpose import write_views
from fleshfit.scan.reading import read_scan

_POINTS = 80_000
# The patent's camera is so near that a foot or hand stretched toward it would leave the picture.
_SHRINK = np.diag([0.88, 0.88, 0.88, 1])


def export_views(scan_path: Path, folder: Path, known: Known) -> None:
    """The body is scaled to fit the picture, so the scan's unit is not needed."""
    try:
        subject = find_subject(read_scan(scan_path), _POINTS)
    except NoSubjectError as error:
        raise FileError(scan_path, str(error)) from error
    cloud = subject.cloud
    turn = _facing_turn(cloud.points, cloud.normals, known)
    points = cloud.points + subject.origin
    turning = np.block([[turn, np.zeros((3, 1))], [np.zeros(3), 1]])
    write_views(folder, scan_path, points, cloud.normals, _SHRINK @ staging(points @ turn.T, JointSettings()) @ turning)


def _facing_turn(points: np.ndarray, normals: np.ndarray, known: Known) -> np.ndarray:
    """The rotation to Y up and facing +Z. What is not given is taken from where BlazePose's views agree best."""
    facing = None if known.facing is None else axis_named(known.facing)
    ups = [axis_named(known.up)] if known.up else [up for up in AXES.values() if facing is None or up @ facing == 0]
    turns = [upright(up, facing) for up in ups]
    if known.up and known.facing:
        return turns[0]
    found = [find_joints(points @ turn.T, normals @ turn.T, JointSettings(aim=False)) for turn in turns]
    keypoints, turn = min(zip(found, turns, strict=True), key=lambda pair: pair[0].disagreement)
    return turn if known.facing else keypoints.facing_forward()[:3, :3] @ turn
