"""A virtual tape for T-posed bodies: deterministic, batched and differentiable. Metres, cubic metres, kilograms."""

from __future__ import annotations

import copy
from collections.abc import Sequence
from functools import cached_property, lru_cache

import numpy as np

from fleshfit.body.model import BodyModel
from fleshfit.core.arrays import Array, like, namespace, to_numpy
from fleshfit.core.errors import FleshfitError
from fleshfit.measure import kernels
from fleshfit.measure.definitions import Definitions, load_definitions
from fleshfit.measure.gauges import Gauge, Reading
from fleshfit.measure.placing import place_gauges

# The patent's eight measurements, with its own hip.
PATENT_NAMES = ("height", "crotch_height", "arm_span", "arm_length", "chest", "waist", "hip_at_crotch", "thigh")


class Tape:
    """Every defined measurement on one body model. Making one for the same model again costs nothing."""

    def __init__(self, model: BodyModel, definitions: Definitions | None = None) -> None:
        self.model = model
        self.definitions = definitions or load_definitions()
        self.gauges: dict[str, Gauge] = _cached_gauges(model, self.definitions)

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(self.gauges)

    def only(self, names: Sequence[str]) -> Tape:
        """A tape for these measurements, in this order. It shapes and reads only the skin that they need."""
        tape = copy.copy(self)
        tape.definitions = self.definitions.only(names)
        tape.gauges = {name: self.gauges[name] for name in names}
        tape.__dict__.pop("_support", None)
        return tape

    def in_basis(self, basis: np.ndarray) -> Tape:
        """A tape whose shape coefficients c stand for the model's `basis @ c`."""
        tape = copy.copy(self)
        flat = self._shape_dirs.reshape(-1, len(basis)) @ basis.astype(np.float32)
        tape._shape_dirs = flat.reshape(self.model.vertex_count, 3, -1)
        return tape

    def measure(self, vertices: Array) -> dict[str, float]:
        """One body's measurements by name."""
        return dict(zip(self.names, self.values(to_numpy(vertices)).tolist()))

    def values(self, vertices: Array) -> Array:
        """(..., names) for vertices (..., vertices, 3). A tensor gives a tensor, with first derivatives."""
        bodies = to_numpy(vertices).reshape(-1, *vertices.shape[-2:])
        shape = (*vertices.shape[:-2], len(self.gauges))
        if not getattr(vertices, "requires_grad", False):
            return like([[reading.value for reading in self.read(body)] for body in bodies], vertices).reshape(shape)
        tensors = vertices.reshape(bodies.shape)
        rows = [_with_gradient(self.read(body), tensor) for body, tensor in zip(bodies, tensors)]
        return namespace(vertices).stack(rows).reshape(shape)

    def read(self, vertices: np.ndarray) -> list[Reading]:
        """One body's values, each with its gradient with respect to the vertices."""
        vertices = self._checked(vertices)
        unscaled = {gauge: gauge.read(vertices) for gauge in dict.fromkeys(self.gauges.values())}
        readings = [unscaled[gauge] for gauge in self.gauges.values()]
        return [reading.times(density) if density else reading for reading, density in zip(readings, self._densities)]

    def of_shape(self, betas: np.ndarray, offsets: np.ndarray | None = None) -> np.ndarray:
        """The values (names,) of the body with these shape coefficients."""
        return self.values(self._shaped(betas, offsets))

    def linearised(self, betas: np.ndarray, offsets: np.ndarray | None = None) -> tuple[np.ndarray, np.ndarray]:
        """The values (names,) and their Jacobian (names, len(betas)) with respect to the shape coefficients."""
        vertices, shape_dirs = self._shaped(betas, offsets), self._shape_dirs
        rows = {}
        for gauge in dict.fromkeys(self.gauges.values()):
            reading = gauge.read(vertices)
            rows[gauge] = reading.value, kernels.chain_to_betas(reading.vertex_ids, reading.gradient, shape_dirs)
        values, jacobian = (np.array(column, float) for column in zip(*map(rows.get, self.gauges.values())))
        scales = np.array([density or 1.0 for density in self._densities])
        return values * scales, jacobian[:, : len(betas)] * scales[:, None]

    def traces(self, vertices: np.ndarray) -> dict[str, np.ndarray]:
        """Where the tape lies: a line of points (n, 3) for each measurement, empty for volume and mass."""
        vertices = self._checked(vertices)
        return {name: gauge.trace(vertices) for name, gauge in self.gauges.items()}

    @property
    def _densities(self) -> list[float | None]:
        return [definition.density for definition in self.definitions.measurements.values()]

    @cached_property
    def _shape_dirs(self) -> np.ndarray:
        return _single_precision_dirs(self.model)

    @cached_property
    def _support(self) -> np.ndarray:
        needed = np.zeros(self.model.vertex_count, bool)
        for gauge in self.gauges.values():
            needed[gauge.support] = True
        return np.flatnonzero(needed)

    def _shaped(self, betas: np.ndarray, offsets: np.ndarray | None) -> np.ndarray:
        """Vertices that are right wherever this tape looks."""
        if np.ndim(betas) != 1 or len(betas) > self._shape_dirs.shape[2]:
            raise FleshfitError(f"expected up to {self._shape_dirs.shape[2]} betas, not shape {np.shape(betas)}")
        vertices = np.array(to_numpy(self.model.template), float, order="C")
        kernels.add_shape(vertices, self._support, self._shape_dirs, np.array(betas, np.float32))
        return vertices if offsets is None else vertices + offsets

    def _checked(self, vertices: np.ndarray) -> np.ndarray:
        # The kernels do not check their indices.
        if vertices.shape != (self.model.vertex_count, 3):
            raise FleshfitError(f"expected the model's {self.model.vertex_count} vertices, not shape {vertices.shape}")
        return np.ascontiguousarray(vertices, dtype=float)


_cached_gauges = lru_cache(maxsize=8)(place_gauges)


@lru_cache(maxsize=4)
def _single_precision_dirs(model: BodyModel) -> np.ndarray:
    """Shaping is bound by memory, and float32 moves no vertex by as much as a micrometre."""
    return np.ascontiguousarray(to_numpy(model.shape_dirs), dtype=np.float32)


def _with_gradient(readings: list[Reading], vertices: Array) -> Array:
    """Σ gradient · (x − x) adds nothing to the values, and gives autograd their derivatives."""
    torch = namespace(vertices)
    values, ids, gradients = zip(*readings)
    rows = torch.as_tensor(np.repeat(np.arange(len(values)), [len(some) for some in ids]), device=vertices.device)
    touched = vertices.index_select(0, torch.as_tensor(np.concatenate(ids), device=vertices.device))
    changes = (like(np.concatenate(gradients), vertices) * (touched - touched.detach())).sum(-1)
    return like(values, vertices).index_add(0, rows, changes)
