"""Carrying landmarks, fields and shapes between the open model and a user's model."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np
from scipy import sparse

from fleshfit.body.model import BodyModel
from fleshfit.body.open_model import open_model
from fleshfit.core.archives import read_arrays, write_arrays
from fleshfit.core.arrays import to_numpy
from fleshfit.core.files import cache_folder
from fleshfit.core.surface import vertex_areas

# A shape coefficient of 1 costs as much as this RMS error, in metres.
_PRIOR_RMS = 2e-4
_CACHE_VERSION = 1


@dataclass(frozen=True, eq=False)
class Correspondence:
    """Where each model's vertices lie on the other's surface."""

    model: BodyModel
    open_corners: np.ndarray  # (model vertices, 3), the open model's triangle under each of the model's vertices
    open_shares: np.ndarray  # (model vertices, 3), barycentric
    model_corners: np.ndarray  # (open vertices, 3), the reverse
    model_shares: np.ndarray
    template_betas: np.ndarray  # the open model's shape nearest to the model's template

    @cached_property
    def onto_model(self) -> sparse.csr_matrix:
        return _barycentric_rows(self.open_corners, self.open_shares, len(self.model_corners))

    @cached_property
    def onto_open(self) -> sparse.csr_matrix:
        return _barycentric_rows(self.model_corners, self.model_shares, len(self.open_corners))

    def to_model(self, field: np.ndarray) -> np.ndarray:
        """A field (open vertices, ...) at the model's vertices."""
        return _interpolate(self.onto_model, field)

    def from_model(self, field: np.ndarray) -> np.ndarray:
        """A field (model vertices, ...) at the open model's vertices. On positions it gives a watertight copy."""
        return _interpolate(self.onto_open, field)

    def anchors(self, open_vertices: np.ndarray | int) -> tuple[np.ndarray, np.ndarray]:
        """Vertices of the open model as corners (..., 3) and barycentric shares (..., 3) on the model."""
        return self.model_corners[open_vertices], self.model_shares[open_vertices]

    def vertex(self, open_vertices: np.ndarray | int) -> np.ndarray:
        """The model's vertices nearest to those of the open model."""
        corners, shares = self.anchors(open_vertices)
        return np.take_along_axis(corners, shares.argmax(-1, keepdims=True), -1)[..., 0]

    def open_betas(self, vertices: np.ndarray) -> np.ndarray:
        """The open model's shape coefficients for T-pose vertices of the model."""
        change = self.from_model(vertices - to_numpy(self.model.template))
        return self.template_betas + _shape_projection(open_model())(change)

    def model_betas(self, open_betas: np.ndarray) -> np.ndarray:
        """The model's shape coefficients for a shape of the open model."""
        if self.model.source is None:
            return np.pad(open_betas, (0, len(self.template_betas) - len(open_betas)))[: self.model.component_count]
        change = open_model().shaped(open_betas).vertices - open_model().shaped(self.template_betas).vertices
        return _shape_projection(self.model)(self.to_model(change))


@lru_cache(maxsize=8)
def correspondence(model: BodyModel) -> Correspondence:
    """The identity for the open model. A user's model is registered once, and the result kept in the cache folder."""
    reference = open_model()
    if model.source is None:
        own = np.arange(model.vertex_count)[:, None].repeat(3, 1), np.tile([1.0, 0, 0], (model.vertex_count, 1))
        return Correspondence(model, *own, *own, np.zeros(reference.component_count))
    path = cache_folder() / "correspondence" / f"{reference.name}_{model.name}_{_CACHE_VERSION}.npz"
    if not path.is_file():
        from fleshfit.body.registration import register

        write_arrays(path, register(reference, model))
    return Correspondence(model, **read_arrays(path))


def _barycentric_rows(corners: np.ndarray, shares: np.ndarray, columns: int) -> sparse.csr_matrix:
    rows = np.repeat(np.arange(len(corners)), 3)
    return sparse.csr_matrix((shares.ravel(), (rows, corners.ravel())), shape=(len(corners), columns))


def _interpolate(rows: sparse.csr_matrix, field: np.ndarray) -> np.ndarray:
    return (rows @ np.reshape(field, (len(field), -1))).reshape(-1, *np.shape(field)[1:])


class _ShapeProjection:
    """Area-weighted least squares from a change of the skin to shape coefficients, whatever its translation."""

    def __init__(self, model: BodyModel) -> None:
        areas = vertex_areas(to_numpy(model.template), model.faces)
        shares, dirs = areas / areas.sum(), to_numpy(model.shape_dirs)
        centred = dirs - np.tensordot(shares, dirs, 1)
        self._weighted = (centred * shares[:, None, None]).reshape(-1, model.component_count)
        gram = self._weighted.T @ centred.reshape(self._weighted.shape)
        self._inverse = np.linalg.inv(gram + _PRIOR_RMS**2 * np.eye(len(gram)))

    def __call__(self, change: np.ndarray) -> np.ndarray:
        return self._inverse @ (change.ravel() @ self._weighted)


_shape_projection = lru_cache(maxsize=4)(_ShapeProjection)
