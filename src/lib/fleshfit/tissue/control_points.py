"""The 42 control points, and the biharmonic functions that spread their values over the skin."""

from functools import cache, lru_cache

import igl
import numpy as np

from fleshfit.body.model import BodyModel
from fleshfit.body.open_model import open_model
from fleshfit.body.symmetry import mirror_map
from fleshfit.body.transfer import correspondence

# Vertices of the open model, on its left half or its midline. The places are our choice, model-labelled.
# fmt: off
_VERTICES = {
    "throat": 803, "sternum": 1890, "upper_chest": 7519, "breast": 7897, "outer_breast": 10165, "under_breast": 10177,
    "upper_belly": 4071, "belly": 4110, "outer_belly": 10226, "pubis": 4335, "groin": 10406,
    "armpit": 7554, "ribs": 10074, "flank": 10218, "hip": 10372,
    "nape": 858, "shoulder_blade": 7692, "spine": 3988, "loin": 10143, "sacrum": 4387,
    "upper_buttock": 10283, "buttock": 10299, "gluteal_fold": 10339,
    "shoulder": 7726, "biceps": 7830, "triceps": 9901, "elbow": 9522, "outer_forearm": 9554, "inner_forearm": 9576,
    "wrist": 9656,
    "front_thigh": 10543, "inner_thigh": 11969, "outer_thigh": 12237, "back_thigh": 10557, "above_knee": 10600,
    "inner_knee": 10644, "kneecap": 10669, "knee_hollow": 10705, "shin": 10809, "calf": 10785, "outer_calf": 10808,
    "ankle": 10885,
}
# fmt: on
POINT_NAMES = tuple(_VERTICES)


def control_vertices(model: BodyModel) -> np.ndarray:
    """The model's vertex at each control point, (2, points): left, then right. On the midline the two are one."""
    return correspondence(model).vertex(_open_vertices())


@lru_cache(maxsize=4)
def skin_basis(model: BodyModel) -> np.ndarray:
    """(vertices, points). Column k is 1 at point k and its mirror image, and 0 at the others; each row sums to 1."""
    return correspondence(model).to_model(_open_basis())


@cache
def _open_vertices() -> np.ndarray:
    left = np.array(list(_VERTICES.values()))
    return np.stack([left, mirror_map(open_model().template)[left]])


@cache
def _open_basis() -> np.ndarray:
    model = open_model()
    handles, places = np.unique(_open_vertices(), return_index=True)
    return igl.harmonic(model.template, model.faces, handles, np.eye(len(POINT_NAMES))[places % len(POINT_NAMES)], 2)
