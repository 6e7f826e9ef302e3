"""How far apart two shapes are. Shapes here are coefficients of the open model, whatever model the body is on.

    inverse Mahalanobis   d² = Δβᵀ G Δβ,  G = Sᵀ A S / ΣA     the RMS distance between the two skins, in metres
    Euclidean             d² = Δβᵀ Δβ

S holds the shape blend shapes and A the template's vertex areas. The paper has G's diagonal and no areas.
"""

from functools import cache

import numpy as np

from fleshfit.body.open_model import open_model
from fleshfit.body.stored import Body
from fleshfit.body.transfer import correspondence
from fleshfit.core.surface import vertex_areas


def open_shape(body: Body) -> np.ndarray:
    """All the open model's coefficients for a body, without its free offsets."""
    if body.model.source is not None:
        return correspondence(body.model).open_betas(body.model.shaped(body.betas).vertices)
    return np.pad(np.asarray(body.betas, float), (0, open_model().component_count - len(body.betas)))


def skin_coordinates(betas: np.ndarray) -> np.ndarray:
    """Coordinates (..., components) in which the ordinary distance is the inverse Mahalanobis one."""
    return betas @ _gram_root()


def mahalanobis_distances(betas: np.ndarray, others: np.ndarray) -> np.ndarray:
    return np.linalg.norm(skin_coordinates(others - betas), axis=-1)


def euclidean_distances(betas: np.ndarray, others: np.ndarray) -> np.ndarray:
    return np.linalg.norm(others - betas, axis=-1)


@cache
def _gram_root() -> np.ndarray:
    model = open_model()
    areas = vertex_areas(model.template, model.faces)
    weighted = (model.shape_dirs * np.sqrt(areas / areas.sum())[:, None, None]).reshape(-1, model.component_count)
    return np.linalg.cholesky(weighted.T @ weighted)
