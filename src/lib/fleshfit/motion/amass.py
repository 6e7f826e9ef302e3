"""AMASS archives, in the SMPL+H layout (156 pose values a frame) or the SMPL-X one (165). Their world is Z up."""

import numpy as np
from scipy.spatial.transform import Rotation

from fleshfit.body.model import ShapedBody
from fleshfit.body.skeleton import BODY_JOINTS
from fleshfit.core.archives import read_arrays
from fleshfit.core.errors import FileError
from fleshfit.core.files import PathLike
from fleshfit.motion.limits import MAX_FILE_BYTES, check_timing
from fleshfit.motion.motion import Clip
from fleshfit.motion.placing import turned

Z_UP_TO_Y_UP = Rotation.from_euler("x", -90, degrees=True)
RATE_KEYS = ("mocap_framerate", "mocap_frame_rate")
BODY_VALUES = 3 * len(BODY_JOINTS)


def read_amass(path: PathLike, body: ShapedBody) -> Clip:
    """The file's own frames, turned to Y up and otherwise untouched. Fingers and face are left out."""
    arrays = read_arrays(path, ("poses", "root_orient", "pose_body", "trans", *RATE_KEYS), MAX_FILE_BYTES)
    if "poses" not in arrays and not {"root_orient", "pose_body"} <= arrays.keys():
        raise FileError(path, "holds no motion: it has no 'poses' (of AMASS's files, *_stagei.npz have only a shape)")
    rate_key = next((key for key in RATE_KEYS if key in arrays), None)
    if rate_key is None or "trans" not in arrays:
        raise FileError(path, "lacks 'trans'" if rate_key else f"lacks a frame rate, {' or '.join(RATE_KEYS)}")
    for key, array in arrays.items():
        if array.dtype.kind not in "fiu" or not (np.abs(array.astype(float, copy=False)) < 1e9).all():
            raise FileError(path, f"'{key}' holds values that are not finite numbers")
    translation, rate = arrays["trans"], arrays[rate_key]
    if translation.shape[1:] != (3,) or rate.size != 1:
        raise FileError(
            path, f"'trans' has shape {translation.shape} and '{rate_key}' {rate.shape}, not (frames, 3) and ()"
        )
    check_timing(path, len(translation), rate.item())
    parts = [arrays["poses"]] if "poses" in arrays else [arrays["root_orient"], arrays["pose_body"]]
    if any(part.shape[:1] != translation.shape[:1] for part in parts):
        raise FileError(path, f"has {len(translation)} frames of 'trans', but poses of shape {parts[-1].shape}")
    poses = np.hstack([part.reshape(len(translation), -1) for part in parts])
    if poses.shape[1] not in (BODY_VALUES, 72, 156, 165):
        raise FileError(
            path, f"has {poses.shape[1]} pose values a frame, not the rotation vectors of 22, 24, 52 or 55 joints"
        )
    body_poses = poses[:, :BODY_VALUES].astype(float).reshape(len(poses), -1, 3)
    if np.abs(body_poses[:, 1:]).max() > 4 * np.pi:
        raise FileError(path, "its poses are too large to be in radians")
    if np.median(np.linalg.norm(np.diff(translation, axis=0, prepend=translation[:1]), axis=1)) * rate.item() > 30:
        raise FileError(path, "its 'trans' moves too fast to be in metres")
    return turned(Clip.from_poses(body_poses, translation.astype(float), float(rate.item())), body, Z_UP_TO_Y_UP)
