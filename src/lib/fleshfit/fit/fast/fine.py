"""The fine stage: all shape components, against exact distances to the whole skin.

The Jacobian has one row for each node, not for each scan point: the points' pulls are gathered at the nodes first.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.spatial import cKDTree

from fleshfit.core.surface import vertex_normals
from fleshfit.fit.capture.cloud import Cloud
from fleshfit.fit.fast.matching import Footpoints, agreement, nearest_pairs
from fleshfit.fit.fast.nodes import Placed
from fleshfit.fit.fast.puppet import HANDS, Puppet
from fleshfit.fit.fast.state import Quadratic, State
from fleshfit.fit.settings import FitSettings

_HAND_WEIGHT = 0.15  # fingers take poses that the skeleton lacks, and must not bend the body's shape to match
_SETTLED = 2e-4  # m: the RMS step at which the stage ends
_DAMPING = 5e-5  # the skin slides along the scan at almost no cost, so more would hold it where the coarse fit left it
_FIRST_POINTS = 10_000
_SOFTNESS = (30.0, 8.0, 3.0, 1.5, 1.2)  # how much more the priors count in the first steps


@dataclass(frozen=True, eq=False)
class Contact:
    """A posed skin and how the scan meets it."""

    vertices: np.ndarray
    normals: np.ndarray
    feet: Footpoints
    agreements: np.ndarray

    @property
    def distances(self) -> np.ndarray:
        return np.abs(self.feet.heights)

    def weights(self, reach: float) -> np.ndarray:
        """Geman-McClure weights of the points that face the way the skin does."""
        return self.agreements / (1 + (self.feet.heights / reach) ** 2) ** 2


def contact(puppet: Puppet, cloud: Cloud, vertices: np.ndarray, near: Contact | None = None) -> Contact:
    """Match the scan to a skin. `near`, the same points against nearly the same skin, makes that quicker."""
    vertices = vertices.astype(float)
    normals = vertex_normals(vertices, puppet.model.faces)
    if near is None or len(near.agreements) != len(cloud):
        marks = puppet.coarse.vertices
        seeds = puppet.walker.face_at(marks[nearest_pairs(cloud, vertices[marks], normals[marks], 0.04)[0]])
    else:
        seeds = near.feet.faces
    feet = puppet.walker.footpoints(cloud.points, seeds, vertices, normals)
    return Contact(vertices, normals, feet, agreement(cloud, feet.normals))


def reach_of(touch: Contact) -> float:
    """The distance past which points lose their say: well above both the noise and the model's own error."""
    return max(8 * float(np.median(touch.distances)), 0.01)


def fine_fit(
    puppet: Puppet,
    cloud: Cloud,
    state: State,
    settings: FitSettings,
    constraint: Callable[[State], Quadratic] | None = None,
    warm: bool = False,
) -> list[State]:
    """The states passed through. The first steps are soft and use few points, unless the start is `warm`."""
    state = state.with_components(len(puppet.shape.mean))
    few, tree = cloud.thinned(_FIRST_POINTS), cKDTree(cloud.points, balanced_tree=False)
    mobility, steps, touch = puppet.fine.rigged.mobility, [], None
    for index in range(settings.iterations):
        softness = 1 if warm or index >= len(_SOFTNESS) else _SOFTNESS[index]
        points = few if softness > 1 else cloud
        placed = puppet.skin.placed(state)
        touch = contact(puppet, points, placed.positions, touch if softness == 1 else None)
        reach, stiffness = reach_of(touch) * softness**0.15, settings.stiffness / softness
        pulls = _scan_pulls(puppet, points, touch, reach)
        pulls += settings.both_ways * _skin_pulls(puppet, cloud, tree, touch, reach)
        cost = _surface_term(puppet, placed, touch, stiffness * pulls) + puppet.priors(state)
        step = (cost + constraint(state) if constraint else cost).step(_DAMPING * stiffness * mobility)
        state = state.moved(step)
        steps.append(state)
        if softness == 1 and index > 1 and np.sqrt(mobility @ step**2) < _SETTLED:
            break
    return steps


def _scan_pulls(puppet: Puppet, cloud: Cloud, touch: Contact, reach: float) -> np.ndarray:
    """For each node, the weight of the scan points on its patch, and their weighted height above it."""
    nodes, feet = puppet.fine, touch.feet
    owners = nodes.owners[feet.corners]
    facing = np.einsum("pcx,px->pc", touch.normals[nodes.vertices][owners], feet.normals)
    weights = (cloud.areas * touch.weights(reach))[:, None] * feet.shares
    gathered = (weights, weights * facing * feet.heights[:, None])
    return np.stack([np.bincount(owners.ravel(), values.ravel(), len(nodes.areas)) for values in gathered])


def _skin_pulls(puppet: Puppet, cloud: Cloud, tree: cKDTree, touch: Contact, reach: float) -> np.ndarray:
    """The same from each node's nearest scan point, unless that lies to the side, at the rim of a hole."""
    nodes = puppet.fine
    positions, normals = touch.vertices[nodes.vertices], touch.normals[nodes.vertices]
    distances, nearest = tree.query(positions, distance_upper_bound=2 * reach)
    scan = cloud[nearest % len(cloud)]
    heights = np.einsum("ij,ij->i", scan.points - positions, normals)
    is_opposite = distances**2 - heights**2 < scan.areas
    weights = nodes.areas * is_opposite * agreement(scan, normals) / (1 + (heights / reach) ** 2) ** 2
    return np.stack([weights, weights * heights])


def _surface_term(puppet: Puppet, placed: Placed, touch: Contact, pulls: np.ndarray) -> Quadratic:
    nodes = puppet.fine
    totals, heights = pulls * np.where(np.isin(nodes.joints, HANDS), _HAND_WEIGHT, 1)
    roots = np.sqrt(totals + 1e-9)
    directions = (roots[:, None] * touch.normals[nodes.vertices])[:, None]
    return Quadratic.of_residuals(-heights / roots, placed.subset(nodes).jacobian(directions))
