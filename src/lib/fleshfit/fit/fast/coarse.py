"""The coarse stage: a thousand skin nodes against two thousand scan points, with a reach that shrinks as it goes."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from fleshfit.fit.capture.cloud import Cloud
from fleshfit.fit.fast.matching import agreement, nearest_pairs
from fleshfit.fit.fast.puppet import COARSE_SPACING, Puppet
from fleshfit.fit.fast.state import Quadratic, State

COARSE_POINTS = 2500
LONG_REACHES = np.geomspace(0.12, 0.02, 18)
SHORT_REACHES = np.geomspace(0.07, 0.02, 10)
_FAR = 0.025  # m: the scale on which a point counts as unexplained
_SLIDING = 0.4  # per metre of reach: weight of distance along the skin, beside distance across it


@dataclass(frozen=True, eq=False)
class Pairs:
    """Scan points and the nodes they are matched to."""

    points: np.ndarray
    nodes: np.ndarray
    gaps: np.ndarray  # (pairs, 3) node minus point
    normals: np.ndarray  # halfway between the two, which makes the distance exact on a cylinder
    distances: np.ndarray  # to the node's patch, not to the node itself
    agreements: np.ndarray

    @property
    def misses(self) -> np.ndarray:
        """From 0 where skin and scan coincide to 1 where they have nothing to do with each other."""
        return 1 - (0.3 + 0.7 * self.agreements) / (1 + (self.distances / _FAR) ** 2) ** 2


def paired(cloud: Cloud, positions: np.ndarray, normals: np.ndarray, reach: float = 0.02) -> tuple[Pairs, Pairs]:
    """Each point with its node, and each node with its point."""

    def pairs(points: np.ndarray, nodes: np.ndarray) -> Pairs:
        scan, skin = cloud[points], normals[nodes]
        between = skin + scan.normals * np.sign(np.einsum("ij,ij->i", scan.normals, skin))[:, None]
        between /= np.linalg.norm(between, axis=1, keepdims=True) + 1e-9
        gaps = positions[nodes] - scan.points
        across = np.einsum("ij,ij->i", gaps, between)
        along = np.sqrt(np.maximum(np.einsum("ij,ij->i", gaps, gaps) - across**2, 0))
        distances = np.hypot(across, np.maximum(along - 0.6 * COARSE_SPACING, 0))
        return Pairs(points, nodes, gaps, between, distances, agreement(scan, skin))

    of_point, of_node = nearest_pairs(cloud, positions, normals, 0.04 + 0.7 * reach)
    return pairs(np.arange(len(cloud)), of_point), pairs(of_node, np.arange(len(positions)))


@dataclass(frozen=True, eq=False)
class CoarseFit:
    state: State
    point_misses: np.ndarray
    node_misses: np.ndarray
    miss: float  # the mean over the scan's area
    cost: float  # what starts are compared by
    steps: tuple[State, ...]


def coarse_fit(
    puppet: Puppet,
    cloud: Cloud,
    state: State,
    reaches: Sequence[float] | np.ndarray,
    both_ways: float,
    guide: Callable[[State], Quadratic] | None = None,
) -> CoarseFit:
    """One step for each reach. `guide` is a further term, such as keypoints, for the first half of them."""
    nodes, steps = puppet.coarse, [state]
    for index, reach in enumerate(reaches):
        stiffness = 60 / reach**2
        cost = _surface_term(puppet, cloud, state, reach, stiffness, both_ways) + puppet.priors(state)
        if guide and 2 * index < len(reaches):
            cost = cost + guide(state)
        state = state.moved(cost.step(0.01 * stiffness * nodes.rigged.mobility))
        steps.append(state)
    placed = nodes.rigged.placed(state)
    to_skin, to_scan = paired(cloud, placed.positions, placed.turned(nodes.normals))
    miss = float(np.average(to_skin.misses, weights=cloud.areas))
    unseen = float(np.average(to_scan.misses, weights=nodes.areas))
    total = miss + 0.2 * unseen + 1e-4 * puppet.priors(state).cost
    return CoarseFit(state, to_skin.misses, to_scan.misses, miss, total, tuple(steps))


def _surface_term(
    puppet: Puppet, cloud: Cloud, state: State, reach: float, stiffness: float, both_ways: float
) -> Quadratic:
    """Geman-McClure distances both ways, gathered into three rows for each node."""
    nodes = puppet.coarse
    placed = nodes.rigged.placed(state)
    normals = placed.turned(nodes.normals)
    count, sliding = len(normals), _SLIDING * reach
    totals, pulls = np.full(count, 1e-9), np.zeros((count, 3))
    both = paired(cloud, placed.positions, normals, reach)
    # A node may be far from the scan because the scanner missed it, so its reach is shorter.
    for pairs, areas, scale in zip(both, (cloud.areas, both_ways * nodes.areas), (reach, 0.6 * reach)):
        weights = stiffness * areas * pairs.agreements / (1 + (pairs.distances / scale) ** 2) ** 2
        forces = pairs.normals * np.einsum("ij,ij->i", pairs.gaps, pairs.normals)[:, None] + sliding * pairs.gaps
        totals += np.bincount(pairs.nodes, weights, count)
        pulls += np.stack([np.bincount(pairs.nodes, weights * column, count) for column in forces.T], axis=1)
    # The square root of each node's stiffness, total (n nᵀ + sliding I), and its inverse applied to the pull.
    across = normals[:, :, None] * normals[:, None, :]
    roots = np.sqrt(1 + sliding) * across + np.sqrt(sliding) * (np.eye(3) - across)
    inverses = across / np.sqrt(1 + sliding) + (np.eye(3) - across) / np.sqrt(sliding)
    residuals = np.einsum("nij,nj->ni", inverses, pulls) / np.sqrt(totals)[:, None]
    return Quadratic.of_residuals(residuals.ravel(), placed.jacobian(roots * np.sqrt(totals)[:, None, None]))
