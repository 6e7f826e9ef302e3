"""From a cloud to its 3D joints: render, detect, triangulate."""

from dataclasses import dataclass

import numpy as np

from fleshfit.body.keypoints import Keypoints
from fleshfit.core.errors import FleshfitError
from fleshfit.scan import blazepose
from fleshfit.scan.cameras import ALL_VIEWS, Cameras, ring_cameras
from fleshfit.scan.rendering import render_views
from fleshfit.scan.triangulation import Detections, triangulate, with_sides_agreed

# How far a standing adult reaches from the mid-hip, in metres.
_STANDARD_REACH = 0.9


@dataclass(frozen=True)
class JointSettings:
    views: tuple[int, ...] = (1, 3, 5, 7, 9, 11)  # in view n the body is turned by (n − 1) 30°
    distance: float = 3.5  # metres from the body's centre to the camera
    field_of_view: float = 37.0  # degrees
    min_confidence: float = 0.35
    max_error: float = 5.0  # mean reprojection error, in pixels, from which views are rejected
    agree_sides: bool = True  # mend views in which left and right are exchanged
    fill_frame: bool = True  # scale the cloud to fill the picture, which makes its unit irrelevant
    aim: bool = True  # first find the trunk in three views, and arrange the others round it

    def __post_init__(self) -> None:
        if not set(self.views) <= set(ALL_VIEWS) or not 2 <= len(self.views) == len(set(self.views)):
            raise FleshfitError(f"views must be two or more different numbers from 1 to 12, not {list(self.views)}")
        if not (self.distance > 0 and 0 < self.field_of_view < 180):
            raise FleshfitError("the camera needs a positive distance and a field of view between 0 and 180 degrees")

    @property
    def cameras(self) -> Cameras:
        return ring_cameras(self.views, self.distance, self.field_of_view)


# These views are the front and back ones only if the body faces +Z. Mending sides is not in the patent, and goes with
# our network, which now and then takes a back for a front.
PATENT_JOINTS = JointSettings((1, 2, 6, 7, 8, 11, 12), 1.2, 90.0, fill_frame=False, aim=False)
# The cheapest look that can tell which way is up. Opposite views would repeat each other's outline.
SCOUT_JOINTS = JointSettings((1, 5, 9), aim=False)


def find_joints(
    points: np.ndarray,
    normals: np.ndarray | None = None,
    settings: JointSettings | None = None,
    guess: Keypoints | None = None,
) -> Keypoints:
    """The joints of a cloud in metres with Y up. Normals are optional, and may point in or out.

    The network was trained on pictures centred on the hips with the trunk upright. Aiming the views that way, with
    view 1 on the front, helps most with bent poses. An earlier result as `guess` saves the first look.
    """
    settings = settings or JointSettings()
    if settings.aim and guess is None:
        guess = find_joints(points, normals, SCOUT_JOINTS)
    to_stage = staging(points, settings, guess)
    images = staged_views(points, normals, to_stage, settings.cameras, blazepose.INPUT_SIZE)
    return joints_from(blazepose.detect(images), settings).transformed(np.linalg.inv(to_stage))


def staging(points: np.ndarray, settings: JointSettings, guess: Keypoints | None = None) -> np.ndarray:
    """The 4 x 4 similarity that puts the cloud before the cameras, which look at the origin."""
    centre, axes = points.mean(axis=0), np.eye(3)
    if guess is not None and np.isfinite(guess["neck"] + guess["mid_hip"]).all():
        centre, up = guess["mid_hip"], guess["neck"] - guess["mid_hip"]
        front = np.cross(guess["left_hip"] - guess["right_hip"] + guess["left_shoulder"] - guess["right_shoulder"], up)
        if front.any():
            axes = np.array([axis / np.linalg.norm(axis) for axis in (np.cross(up, front), up, front)])
    if settings.fill_frame:
        reach = np.quantile(np.linalg.norm(points[:: len(points) // 5000 + 1] - centre, axis=1), 0.99)
        axes = axes * _STANDARD_REACH / max(reach, 1e-30)
    return np.block([[axes, -axes @ centre[:, None]], [np.zeros(3), 1]])


def staged_views(
    points: np.ndarray, normals: np.ndarray | None, to_stage: np.ndarray, cameras: Cameras, size: int
) -> np.ndarray:
    turn = to_stage[:3, :3].T / np.linalg.norm(to_stage[0, :3])
    staged = points @ to_stage[:3, :3].T + to_stage[:3, 3]
    return render_views(staged, None if normals is None else normals @ turn, cameras, size)


def joints_from(detections: Detections, settings: JointSettings) -> Keypoints:
    """3D joints, on the stage, from the 2D joints of the views in `settings`."""
    cameras = settings.cameras
    if settings.agree_sides:
        detections = with_sides_agreed(detections, cameras)
    return triangulate(detections, cameras, settings.min_confidence, settings.max_error).with_midpoints()
