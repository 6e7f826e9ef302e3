"""Exports of one fitted or generated body."""

from collections.abc import Iterable
from pathlib import Path

import numpy as np

from fleshfit.body.skeleton import BODY_JOINTS, SMPL_JOINTS
from fleshfit.body.stored import Body
from fleshfit.core.archives import write_arrays
from fleshfit.core.files import PathLike
from fleshfit.pipeline.exports.formats import BODY_FORMATS, chosen, floor_lift
from fleshfit.pipeline.exports.meshes import write_obj, write_ply

FILE_NAMES = {"ply": "body.ply", "obj": "body.obj", "glb": "body.glb", "amass": "body_amass.npz"}
SMPL_H_JOINTS = 52


def export_body(body: Body, folder: PathLike, formats: Iterable[str] = BODY_FORMATS) -> list[Path]:
    """Write the body in the T-pose, with its free offsets. The GLB and the parameters also hold a fit's pose."""
    paths = {name: Path(folder, FILE_NAMES[name]) for name in chosen(formats, BODY_FORMATS)}
    for name, path in paths.items():
        if name in ("ply", "obj"):
            write = write_ply if name == "ply" else write_obj
            write(path, body.shaped.vertices + floor_lift(body.shaped), body.model.faces)
        else:
            (_write_glb if name == "glb" else _write_parameters)(path, body)
    return list(paths.values())


def _standing(body: Body) -> tuple[np.ndarray, np.ndarray]:
    """The body's pose on all joints, and the translation that puts it at the origin, on its T-pose's floor."""
    pose = np.zeros((body.model.joint_count, 3))
    if body.pose is not None:
        pose[: len(body.pose)] = body.pose
    return pose, np.array([0, body.shaped.vertices[:, 1].min() - body.shaped.posed(pose).vertices[:, 1].min(), 0])


def _write_glb(path: Path, body: Body) -> None:
    from fleshfit.pipeline.exports.glb import SkinnedGlb

    glb = SkinnedGlb(body.shaped, animation_name="fitted pose")
    if body.pose is not None:
        posed = body.shaped.posed(*_standing(body))
        glb.add(posed.skeleton, posed.vertices)
    glb.write(path)


def _write_parameters(path: Path, body: Body) -> None:
    from scipy.spatial.transform import Rotation

    from fleshfit.motion.amass import Z_UP_TO_Y_UP
    from fleshfit.motion.motion import Clip
    from fleshfit.motion.placing import turned

    pose, translation = _standing(body)
    clip = Clip.from_poses(pose[None], translation[None] + floor_lift(body.shaped), 30.0)
    clip = turned(clip, body.shaped, Z_UP_TO_Y_UP.inv())
    poses = Rotation.from_quat(clip.quaternions[0]).as_rotvec().reshape(1, -1)
    arrays = {"poses": poses, "trans": clip.translation, "betas": body.betas, "gender": body.sex or "neutral"}
    if len(pose) == len(SMPL_JOINTS):
        # AMASS has no layout for SMPL's two hand joints: there the fingers follow the 22 shared ones.
        fingers = np.zeros((1, 3 * (SMPL_H_JOINTS - len(BODY_JOINTS))))
        arrays |= {"poses": np.hstack([poses[:, : 3 * len(BODY_JOINTS)], fingers]), "smpl_poses": poses}
    rates = dict.fromkeys(("mocap_framerate", "mocap_frame_rate"), clip.frame_rate)
    write_arrays(path, arrays | rates | {"model": body.model.name})
