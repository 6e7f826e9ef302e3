"""A user's own SMPL, SMPL+H or SMPL-X file as a body model."""

from __future__ import annotations

import hashlib
from functools import lru_cache
from pathlib import Path

import numpy as np

from fleshfit.body.model import BodyModel
from fleshfit.body.pickles import read_pickled_arrays
from fleshfit.body.skeleton import BODY_PARENTS
from fleshfit.core.archives import read_arrays
from fleshfit.core.errors import FileError
from fleshfit.core.files import PathLike, checked_file

MAX_MODEL_BYTES = 1_000_000_000
MAX_COMPONENTS = 300
KINDS = {24: "smpl", 52: "smplh", 55: "smplx"}
_KEYS = ("v_template", "f", "shapedirs", "posedirs", "J_regressor", "weights", "kintree_table")


def read_smpl_file(path: PathLike) -> BodyModel:
    file = checked_file(path, MAX_MODEL_BYTES).resolve()
    return _read(file, file.stat().st_mtime_ns, file.stat().st_size)


@lru_cache(maxsize=3)
def _read(path: Path, *_version: int) -> BodyModel:
    readers = {".npz": read_arrays, ".pkl": read_pickled_arrays}
    if path.suffix.lower() not in readers:
        raise FileError(path, "a body model is a .pkl or .npz file")
    arrays = readers[path.suffix.lower()](path, _KEYS, MAX_MODEL_BYTES)
    if missing := [key for key in _KEYS if key not in arrays]:
        raise FileError(path, f"not an SMPL-family model: it has no array {', '.join(missing)}")
    if problem := _layout_problem(arrays) or _value_problem(arrays):
        raise FileError(path, problem)
    parents = (-1, *arrays["kintree_table"][0, 1:].astype(int).tolist())
    kind = KINDS[len(parents)]
    # SMPL-X appends expression components: 300 + 100, or 10 + 10.
    components = 10 if kind == "smplx" and arrays["shapedirs"].shape[2] == 20 else MAX_COMPONENTS
    template, shape_dirs, pose_dirs, regressor, weights = (
        np.array(array, float, order="C")
        for array in (
            arrays["v_template"],
            arrays["shapedirs"][:, :, :components],
            arrays["posedirs"],
            arrays["J_regressor"],
            arrays["weights"],
        )
    )
    digest = hashlib.sha256(template.astype(np.float32).tobytes() + shape_dirs.astype(np.float32).tobytes())
    return BodyModel(
        name=f"{kind}-{digest.hexdigest()[:8]}",
        template=template,
        faces=np.array(arrays["f"], np.int64, order="C"),
        shape_dirs=shape_dirs,
        pose_dirs=pose_dirs,
        joint_regressor=regressor,
        skin_weights=weights,
        parents=parents,
        source=str(path),
    )


def _layout_problem(arrays: dict[str, np.ndarray]) -> str | None:
    if arrays["weights"].ndim != 2:
        return "'weights' is not a table of vertices by joints"
    vertices, joints = arrays["weights"].shape
    if joints not in KINDS:
        return f"it has {joints} joints; SMPL has 24, SMPL+H 52 and SMPL-X 55"
    expected = {
        "v_template": (vertices, 3),
        "f": (None, 3),
        "shapedirs": (vertices, 3, None),
        "posedirs": (vertices, 3, 9 * (joints - 1)),
        "J_regressor": (joints, vertices),
        "kintree_table": (2, joints),
    }
    for key, shape in expected.items():
        found = arrays[key].shape
        if len(found) != len(shape) or any(n == 0 or want not in (None, n) for n, want in zip(found, shape)):
            return f"'{key}' has shape {found}, which does not suit {vertices} vertices and {joints} joints"
    return None


def _value_problem(arrays: dict[str, np.ndarray]) -> str | None:
    for key, array in arrays.items():
        if array.dtype.kind not in "fiu" or not np.isfinite(array).all():
            return f"'{key}' holds values that are not finite numbers"
    parents = arrays["kintree_table"][0, 1:]
    in_order = ((parents >= 0) & (parents <= np.arange(len(parents)))).all()
    if not in_order or tuple(parents[: len(BODY_PARENTS) - 1]) != BODY_PARENTS[1:]:
        return "'kintree_table' is not SMPL's skeleton"
    if arrays["f"].min() < 0 or arrays["f"].max() >= len(arrays["v_template"]):
        return "'f' names vertices that do not exist"
    if np.abs(arrays["weights"].sum(1) - 1).max() > 1e-2:
        return "the skinning 'weights' of a vertex do not sum to 1"
    _, height, depth = np.ptp(arrays["v_template"], axis=0)
    if not (1.2 < height < 2.3 and depth < 0.8):
        return f"'v_template' is {height:.3g} along Y and {depth:.3g} along Z: not an adult in metres with Y up"
    return None
