"""Smooth random swellings of the skin, which give the model room for what Anny's sliders cannot make.

They are a Gaussian process along the normal, expanded in Laplace-Beltrami eigenfunctions. Sizes are our choice.
"""

import igl
import numpy as np
from scipy.sparse import diags_array
from scipy.sparse.linalg import eigsh, splu

from fleshfit.body.model import BodyModel
from fleshfit.body.skeleton import JOINT_INDEX
from fleshfit.body.symmetry import mirror_map, mirrored
from fleshfit.core.surface import vertex_areas, vertex_normals

_MODES = 420
_LENGTH = 0.035  # m, of the correlation
_SYMMETRIC_RMS = 0.0028  # m
_ANTISYMMETRIC_RMS = 0.0018
_SMOOTHING = 0.02  # m; normals are smoothed so that creases do not fold over
_AMPLITUDES = {"wrist": 0.1, "ankle": 0.5, "foot": 0.3, "head": 0.35, "elbow": 0.6}


def detail_fields(model: BodyModel) -> tuple[np.ndarray, np.ndarray]:
    """Symmetric and antisymmetric displacement fields (modes, vertices, 3), each for one standard deviation."""
    template, faces = model.template, model.faces
    areas = vertex_areas(template, faces)
    stiffness, mass = -igl.cotmatrix(template, faces), diags_array(areas, format="csc")
    start = np.random.default_rng(0).normal(size=len(template))
    eigenvalues, modes = eigsh(stiffness, _MODES, mass, sigma=-1.0, v0=start)
    amplitudes = np.array([_AMPLITUDES.get(name.split("_")[-1], 1.0) for name in JOINT_INDEX])
    directions = vertex_normals(template, faces) * (model.body_weights @ amplitudes)[:, None]
    directions = splu((mass + _SMOOTHING**2 * stiffness).tocsc()).solve(mass @ directions)
    spectrum = 1 / (1 + _LENGTH**2 * eigenvalues)
    fields = (modes * spectrum).T[:, :, None].astype(np.float32) * directions.astype(np.float32)
    reflection = mirrored(fields, mirror_map(template))

    def scaled(parts: np.ndarray, rms: float) -> np.ndarray:
        return parts * np.float32(rms / np.sqrt((parts**2).sum(axis=(0, 2)) @ areas / areas.sum()))

    return scaled(fields + reflection, _SYMMETRIC_RMS), scaled(fields - reflection, _ANTISYMMETRIC_RMS)
