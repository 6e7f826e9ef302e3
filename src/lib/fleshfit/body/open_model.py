"""The open body model that ships with the package, and its compact file.

Every shape component is symmetric or antisymmetric, so the file holds one half of each, as integers.
Pose blend shapes are local, so it holds their non-zero rows. `fleshfit.synthesis.open_model` builds it.
"""

from __future__ import annotations

import hashlib
from functools import cache
from pathlib import Path

import numpy as np

from fleshfit.body.model import SEXES, BodyModel, ShapePrior
from fleshfit.body.symmetry import FLIP_X, mirror_map, parities
from fleshfit.core.archives import read_versioned, write_versioned
from fleshfit.core.files import PathLike

OPEN_MODEL_FILE = Path(__file__).with_name("open_model.npz")
_FORMAT = ("open model", 1)
_SHAPE_STEP = 4e-6  # metres per unit of the stored integers
_POSE_STEP = 1e-5


@cache
def open_model() -> BodyModel:
    return read_open_model(OPEN_MODEL_FILE)


def read_open_model(path: PathLike) -> BodyModel:
    stored = read_versioned(path, *_FORMAT)
    mirror = stored["mirror"]
    half = np.flatnonzero(np.arange(len(mirror)) <= mirror)
    integers = np.empty((len(mirror), *stored["shape_halves"].shape[1:]), np.int16)
    integers[mirror[half]] = stored["shape_halves"] * (FLIP_X[:, None] * stored["parities"]).astype(np.int16)
    integers[half] = stored["shape_halves"]
    joint_count = len(stored["parents"])
    pose_dirs = np.zeros((len(mirror), 3, joint_count - 1, 9))
    pose_dirs[stored["pose_vertices"], :, stored["pose_joints"]] = stored["pose_values"] * _POSE_STEP
    weights, regressor = (stored[key].astype(float) for key in ("skin_weights", "joint_regressor"))
    return BodyModel(
        name=str(stored["name"]),
        template=stored["template"].astype(float),
        faces=stored["faces"].astype(np.int64),
        shape_dirs=integers * _SHAPE_STEP,
        pose_dirs=pose_dirs.reshape(len(mirror), 3, -1),
        joint_regressor=regressor / regressor.sum(1, keepdims=True),
        skin_weights=weights / weights.sum(1, keepdims=True),
        parents=tuple(stored["parents"].tolist()),
        sex_priors={sex: ShapePrior(stored[f"{sex}_mean"], stored[f"{sex}_covariance"]) for sex in SEXES},
    )


def write_open_model(path: PathLike, model: BodyModel) -> None:
    """Store a model; its name gets a hash of its shapes, so that bodies on another build are recognised."""
    mirror = mirror_map(model.template)
    half = np.flatnonzero(np.arange(len(mirror)) <= mirror)
    halves = _integers(model.shape_dirs[half], _SHAPE_STEP)
    pose_dirs = _integers(model.pose_dirs, _POSE_STEP).reshape(len(mirror), 3, -1, 9)
    vertices, joints = np.nonzero(pose_dirs.any(axis=(1, 3)))
    arrays = {
        "name": f"{model.name}-{hashlib.sha256(halves.tobytes()).hexdigest()[:8]}",
        "template": model.template.astype(np.float32),
        "faces": model.faces.astype(np.int32),
        "mirror": mirror.astype(np.int32),
        "shape_halves": halves,
        "parities": parities(model.shape_dirs, mirror),
        "pose_vertices": vertices.astype(np.int32),
        "pose_joints": joints.astype(np.int32),
        "pose_values": pose_dirs[vertices, :, joints],
        "joint_regressor": model.joint_regressor.astype(np.float32),
        "skin_weights": model.skin_weights.astype(np.float32),
        "parents": model.parents,
    }
    for sex, prior in model.sex_priors.items():
        arrays |= {f"{sex}_mean": prior.mean, f"{sex}_covariance": prior.covariance}
    write_versioned(path, *_FORMAT, arrays)


def _integers(values: np.ndarray, step: float) -> np.ndarray:
    rounded = np.round(values / step)
    if np.abs(rounded).max() > np.iinfo(np.int16).max:
        raise OverflowError("a blend shape is too large for its quantisation step")
    return rounded.astype(np.int16)
