"""Derivatives of a trajectory in θ, the logarithms of the tissue's values (control points, parameters).

With R(u, θ) = 0 the equations of all steps and L their linearisation (see `trajectory`):

    sensitivities    L δu = −∂R/∂θ δθ                               one pass forward for each direction δθ
    adjoint          Lᵀ λ = ∂misfit/∂u,  gradient = −λ·∂R/∂θ        one pass backward for all of θ

θ acts on R through each element's material and shape, each node's mass and damping, and the node's place on its limb.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from fleshfit.flesh.elements import Elements, lumped
from fleshfit.flesh.layer.mesh import Layer
from fleshfit.flesh.material import Material
from fleshfit.flesh.stepping import Dynamics, turned
from fleshfit.tissue.control_points import skin_basis
from fleshfit.tissue.estimation.element_slopes import ElementSlopes
from fleshfit.tissue.estimation.trajectory import Instant, Tick, Trajectory, elastic_gradient
from fleshfit.tissue.flesh import Flesh, element_material, skin_fields
from fleshfit.tissue.parameters import HIGH, LOW, NAMES, THICKNESS

# In θ. It is negative because tissue meets its upper limits (ν, Y_T / Y_N, the cap) far more often than its lower ones.
STEP = -3e-4


def sensitivities(
    trajectory: Trajectory, directions: Sequence[np.ndarray], tolerance: float, tick: Tick = lambda share: None
) -> np.ndarray:
    """The slope of `trajectory.skin` along each direction of θ: (directions, frames, vertices, 3)."""
    fields, base, observations = _Fields(trajectory.flesh), trajectory.dynamics, trajectory.observations
    cases = []
    for direction in directions:
        change = fields.slopes(direction)
        layer, material = fields.layer(change[:, THICKNESS]), fields.material(change[:, :THICKNESS])
        cases.append((Elements(layer, material), *_nodal_changes(trajectory, layer, material)))

    def forces(instant: Instant) -> list[np.ndarray]:
        results = []
        for elements, shifts, mass_shares, damping in cases:
            elastic = elements.unpack(elastic_gradient(elements, instant.displacement)) - instant.elastic
            accelerations = damping[:, None] * instant.rate + turned(instant.swing, shifts[: elements.count])
            nodal = base.masses[:, None] * accelerations - mass_shares[:, None] * instant.elastic
            results.append((elastic + nodal) / -STEP)
        return results

    result = np.zeros((len(directions), *observations.displacement.shape), np.float32)
    for instant, changes in trajectory.response(forces, tolerance, False, tick):
        frame, between = divmod(instant.step, base.settings.steps_per_frame)
        if not between:
            result[:, frame] = [observations.from_nodes @ change for change in changes]
    return result


def adjoint_gradient(
    trajectory: Trajectory, pulls: np.ndarray, tolerance: float, tick: Tick = lambda share: None
) -> np.ndarray:
    """The gradient in θ of a function whose gradient in `trajectory.skin` is `pulls`."""
    layer, base, fields = trajectory.flesh.layer, trajectory.dynamics, _Fields(trajectory.flesh)
    to_nodes, still = trajectory.observations.from_nodes.T.tocsr(), np.zeros((layer.free_count, 3))
    # The solves are in float32, so they get forces that accelerate the flesh at about 1 m/s².
    scale = float(np.abs(pulls).mean() / base.masses.mean()) or 1.0

    def forces(instant: Instant) -> list[np.ndarray]:
        frame, between = divmod(instant.step, base.settings.steps_per_frame)
        return [still if between else to_nodes @ pulls[frame] / scale]

    others = [fields.material(np.tile(unit, (len(fields.basis), 1))) for unit in np.eye(THICKNESS)]
    slopes = ElementSlopes(layer, trajectory.elements, others)
    by_mass_share, by_damping, by_shift = np.zeros(len(still)), np.zeros(len(still)), np.zeros_like(still)
    for instant, (adjoint,) in trajectory.response(forces, tolerance, True, tick):
        slopes.add(instant.displacement, trajectory.elements.pack(adjoint))
        by_mass_share -= np.einsum("ni,ni->n", adjoint, instant.elastic)
        by_damping += base.masses * np.einsum("ni,ni->n", adjoint, instant.rate)
        by_shift += np.einsum("ni,nij->nj", adjoint, instant.swing)
    by_node = slopes.by_node()
    by_node[: len(still)] += base.masses[:, None] * by_shift

    changes = np.empty((fields.basis.shape[1], len(NAMES)))
    by_material = slopes.by_material() + _through_damping(trajectory, others, by_damping)
    for index, by_tet in enumerate(by_material.T):
        at_nodes = np.bincount(layer.tets.ravel(), np.repeat(by_tet / 4, 4), len(layer.nodes))
        changes[:, index] = at_nodes @ layer.extend(fields.free[:, index, None] * fields.basis)
    for point, spread in enumerate(fields.basis.T):
        moved = fields.layer(fields.free[:, THICKNESS] * spread)
        shifts, mass_shares, damping = _nodal_changes(trajectory, moved, trajectory.flesh.material)
        changes[point, THICKNESS] = np.vdot(by_node, shifts) + by_mass_share @ mass_shares + by_damping @ damping
    return scale * changes / -STEP


class _Fields:
    """The flesh after a `STEP` along a change of the skin's log fields. No `Tissue` could step past its limits."""

    def __init__(self, flesh: Flesh) -> None:
        self._flesh, self.basis = flesh, skin_basis(flesh.layer.body.model)
        self._values = skin_fields(flesh.layer.body.model, flesh.tissue)
        self._unclamped = element_material(flesh.layer, flesh.tissue)
        unclipped = self.basis @ np.log(flesh.tissue.values)
        self.free = np.abs(unclipped - np.clip(unclipped, np.log(LOW), np.log(HIGH))) < 1e-9

    def slopes(self, direction: np.ndarray) -> np.ndarray:
        return self.free * (self.basis @ direction)

    def layer(self, change: np.ndarray) -> Layer:
        return self._flesh.scaffold.layer(self._values[:, THICKNESS] * np.exp(STEP * change))

    def material(self, change: np.ndarray) -> Material:
        layer, unclamped = self._flesh.layer, self._unclamped
        factors = zip(NAMES, np.exp(STEP * layer.extend(change)[layer.tets].mean(axis=1)).T, strict=False)
        return replace(unclamped, **{name: getattr(unclamped, name) * factor for name, factor in factors})


def _nodal_changes(
    trajectory: Trajectory, layer: Layer, material: Material
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Of the rest positions, of the masses as shares of themselves, and of the damping."""
    base = trajectory.dynamics
    other = Dynamics(layer, material, base.settings)
    return layer.nodes - trajectory.flesh.layer.nodes, other.masses / base.masses - 1, other.damping - base.damping


def _through_damping(trajectory: Trajectory, others: Sequence[Material], by_damping: np.ndarray) -> np.ndarray:
    """Each element's part, (tets, others). A node's damping goes as the mean shear frequency of its elements."""
    layer, frequency = trajectory.flesh.layer, trajectory.flesh.material.shear_frequency(1.0)
    at_nodes = np.zeros(len(layer.nodes))
    at_nodes[: layer.free_count] = by_damping * trajectory.dynamics.damping / lumped(layer, frequency)
    by_frequency = layer.volumes * at_nodes[layer.tets].mean(axis=1)
    return np.column_stack([by_frequency * (other.shear_frequency(1.0) - frequency) for other in others])
