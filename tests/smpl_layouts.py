"""Files laid out as the official SMPL, SMPL+H and SMPL-X ones are, on the meshes in tests/data."""

import pickle
import sys
import types
from pathlib import Path
from unittest import mock

import numpy as np
from scipy.sparse import csc_matrix

from fleshfit.body.skeleton import BODY_PARENTS, SMPL_PARENTS


def _finger_parents(first):
    return [20 + k // 15 if k % 3 == 0 else first + k - 1 for k in range(30)]


PARENTS = {
    "smpl": SMPL_PARENTS,
    "smplh": [*BODY_PARENTS, *_finger_parents(22)],
    "smplx": [*BODY_PARENTS, 15, 15, 15, *_finger_parents(25)],
}


def model_arrays(kind, columns):
    """The arrays of an official file. Components past the 16th and the pose blend shapes are seeded waves."""
    data = np.load(Path(__file__).parent / "data" / f"lookalike_{'smplx' if kind == 'smplx' else 'smpl'}.npz")

    template = data["template"].astype(float)
    body, fingers = data["body_weights"].astype(float), data["finger_weights"].astype(float)
    extra = fingers.reshape(-1, 2, 15)[:, :, :12].sum(2) if kind == "smpl" else fingers
    body[:, 20:] = np.maximum(body[:, 20:] - extra.reshape(len(extra), 2, -1).sum(2), 0)
    regressor = data["joint_regressor"].astype(float)
    if kind != "smpl":
        regressor = np.vstack([regressor[:22], (fingers / fingers.sum(0)).T])
    if kind == "smplx":
        extra = np.hstack([np.zeros((len(extra), 3)), extra])
        regressor = np.vstack([regressor[:22], regressor[[15, 15, 15]], regressor[22:]])
    weights = np.hstack([body, extra])
    weights /= weights.sum(1, keepdims=True)
    joints = weights.shape[1]

    rng = np.random.default_rng(0)
    bulges = rng.normal(0, 4e-3, (3, joints - 1, 9))
    waves = np.sin(template @ rng.normal(0, 8, (3, columns)) + rng.uniform(0, 6, columns))
    shape_dirs = waves[:, None] * rng.normal(0, 2e-4, (3, columns))
    shape_dirs[:, :, :16] = data["shape_dirs_10um"][:, :, :columns] * 1e-5
    near_joint = (weights * (1 - weights))[:, None, 1:, None]
    arrays = {
        "v_template": template,
        "f": data["faces"].astype(np.uint32),
        "shapedirs": shape_dirs,
        "posedirs": (near_joint * bulges).reshape(len(template), 3, -1),
        "J_regressor": regressor,
        "weights": weights,
        "kintree_table": np.array([PARENTS[kind], range(joints)]).astype(np.uint32),
    }
    if kind != "smpl":
        arrays |= {f"hands_components{side}": np.eye(45) for side in "lr"}
        arrays |= {f"hands_mean{side}": np.full(45, 0.1) for side in "lr"}
    if kind == "smplx":
        arrays |= {"lmk_faces_idx": np.arange(51), "lmk_bary_coords": np.full((51, 3), 1 / 3)}
        arrays["joint2num"] = np.array({"Pelvis": 0}, dtype=object)
    return arrays


def write_chumpy_pickle(path, arrays, select=False):
    """Pickle as the official files are: `shapedirs` a chumpy object, `J_regressor` a SciPy matrix, old module names."""
    modules = {name: types.ModuleType(name) for name in ("chumpy", "chumpy.ch", "chumpy.reordering")}

    def chumpy(module, name, **state):
        kind = type(name, (), {"__module__": module})
        setattr(modules[module], name, kind)
        value = kind()
        vars(value).update(state, _dirty_vars=set(), _itr=None)
        return value

    shape = arrays["shapedirs"].shape
    shape_dirs = chumpy("chumpy.ch", "Ch", x=arrays["shapedirs"])
    if select:
        shape_dirs.x = np.concatenate([shape_dirs.x, -shape_dirs.x], axis=2)
        indices = np.arange(shape_dirs.x.size).reshape(shape_dirs.x.shape)[:, :, : shape[2]].ravel()
        shape_dirs = chumpy("chumpy.reordering", "Select", a=shape_dirs, idxs=indices, preferred_shape=shape)
    content = arrays | {"shapedirs": shape_dirs, "J_regressor": csc_matrix(arrays["J_regressor"]), "bs_style": "lbs"}
    with mock.patch.dict(sys.modules, modules), Path(path).open("wb") as file:
        _Python2Pickler(file, protocol=2).dump(content)
    data = Path(path).read_bytes()
    Path(path).write_bytes(data.replace(b"numpy._core.", b"numpy.core.").replace(b"sparse._csc\n", b"sparse.csc\n"))


class _Python2Pickler(pickle._Pickler):
    """Writes bytes as Python 2 wrote its `str`."""

    def _save_str(self, value):
        self.write(pickle.BINSTRING + len(value).to_bytes(4, "little"))
        self.write(value)

    dispatch = pickle._Pickler.dispatch | {bytes: _save_str}


def write_official_layouts(folder):
    """SMPL (10 components, pickle), SMPL+H (16, npz as AMASS has it) and SMPL-X (300 + 100, npz)."""
    files = {"smpl": folder / "SMPL_NEUTRAL.pkl", "smplh": folder / "model.npz", "smplx": folder / "SMPLX_NEUTRAL.npz"}
    write_chumpy_pickle(files["smpl"], model_arrays("smpl", 10))
    np.savez(files["smplh"], **{k: v for k, v in model_arrays("smplh", 16).items() if not k.startswith("hands")})
    np.savez(files["smplx"], **model_arrays("smplx", 400))
    return files
