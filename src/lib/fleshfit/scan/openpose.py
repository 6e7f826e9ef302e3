"""The round trip through OpenPose: the patent's twelve views go out as pictures, and 2D joints come back as JSON."""

from dataclasses import replace
from pathlib import Path

import numpy as np
from PIL import Image

from fleshfit.body.keypoints import LIMB_JOINTS, Keypoints
from fleshfit.core.archives import read_versioned, write_versioned
from fleshfit.core.errors import FileError
from fleshfit.core.files import PathLike, atomic_path, checked_file, sha256_of
from fleshfit.scan.cameras import ALL_VIEWS, IMAGE_SIZE
from fleshfit.scan.joints import PATENT_JOINTS, JointSettings, joints_from, staged_views
from fleshfit.scan.openpose_json import read_detections
from fleshfit.scan.reading import MAX_SCAN_BYTES

FORMAT_VERSION = 1
RECORD_NAME = "views.npz"
# Above this mean reprojection error, in pixels, the joints are not those of these pictures.
_MAX_ERROR = 20.0


def write_views(
    folder: Path, scan_path: PathLike, points: np.ndarray, normals: np.ndarray | None, to_stage: np.ndarray
) -> None:
    """Write the pictures, and a record of the scan's hash and of `to_stage`, which puts it before the cameras."""
    record = {"scan_sha256": sha256_of(scan_path), "to_stage": to_stage}
    if any(folder.glob("view_*_keypoints.json")) and (folder / RECORD_NAME).exists():
        earlier = _read_record(folder)
        if earlier[0] != record["scan_sha256"] or not np.allclose(earlier[1], to_stage):
            raise FileError(folder, "holds OpenPose's joints for other views: remove them, or choose another folder")
    cameras = replace(PATENT_JOINTS, views=ALL_VIEWS).cameras
    for view, image in zip(ALL_VIEWS, staged_views(points, normals, to_stage, cameras, IMAGE_SIZE), strict=True):
        with atomic_path(folder / f"view_{view:02}.png") as scratch:
            Image.fromarray((image * 255).round().astype(np.uint8)).save(scratch, compress_level=1)
    write_versioned(folder / RECORD_NAME, "views", FORMAT_VERSION, record)


def read_openpose(folder: PathLike, scan_path: PathLike, settings: JointSettings = PATENT_JOINTS) -> Keypoints:
    """3D joints in the scan file's own axes and unit. `folder` is the scan's folder of views, or the one above it.

    `settings` chooses the views and the thresholds; the cameras are always those of the pictures.
    """
    folder = Path(folder)
    if (folder / Path(scan_path).stem / RECORD_NAME).is_file():
        folder /= Path(scan_path).stem
    scan_sha256, to_stage = _read_record(folder)
    if scan_sha256 != sha256_of(checked_file(scan_path, MAX_SCAN_BYTES)):
        raise FileError(folder, f"these views were made from another scan than {scan_path}")
    detections = read_detections([folder / f"view_{view:02}_keypoints.json" for view in settings.views])
    if abs(detections.pixels).max() <= 2:
        raise FileError(folder, "the joints are not in pixels: run OpenPose with --keypoint_scale 0")
    settings = replace(settings, distance=PATENT_JOINTS.distance, field_of_view=PATENT_JOINTS.field_of_view)
    keypoints = joints_from(detections, settings)
    if np.median(keypoints.select(LIMB_JOINTS).error) > _MAX_ERROR:
        raise FileError(
            folder, "the views do not agree on the joints: run OpenPose on these pictures, at their own size"
        )
    return keypoints.transformed(np.linalg.inv(to_stage))


def _read_record(folder: Path) -> tuple[str, np.ndarray]:
    if not (path := folder / RECORD_NAME).is_file():
        raise FileError(folder, f"has no {RECORD_NAME}: make the views with `fleshfit views`")
    record = read_versioned(path, "views", FORMAT_VERSION, required=("scan_sha256", "to_stage"))
    to_stage = record["to_stage"]
    if to_stage.shape != (4, 4) or to_stage.dtype.kind != "f" or not np.linalg.det(to_stage) > 0:
        raise FileError(path, "damaged: 'to_stage' is not a 4 x 4 transform")
    return str(record["scan_sha256"]), to_stage
