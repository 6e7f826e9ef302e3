"""The coarse stage: a thousand skin nodes against a few thousand scan points, with a reach that shrinks as it goes."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from fleshfit.fit.capture.cloud import Cloud
from fleshfit.fit.fast.matching import agreement, nearest_pairs
from fleshfit.fit.fast.nodes import Nodes, Placed
from fleshfit.fit.fast.puppet import Puppet
from fleshfit.fit.fast.state import Quadratic, State

COARSE_POINTS = 2500
LONG_REACHES = np.geomspace(0.12, 0.02, 16)
SHORT_REACHES = np.geomspace(0.07, 0.02, 9)
_STIFFNESS = 2500  # 1/m², over the squared reach: the priors give way as the reach shrinks
_SLIDING = 0.4  # per metre of reach: weight of distance along the skin, beside distance across it
_DAMPING = 0.003


@dataclass(frozen=True, eq=False)
class Pairs:
    """Scan points and the nodes they are matched to."""

    nodes: np.ndarray
    gaps: np.ndarray  # (pairs, 3) node minus point
    normals: np.ndarray  # halfway between the two, which makes the distance exact on a cylinder
    distances: np.ndarray  # to the node's patch, not to the node itself
    agreements: np.ndarray

    def misses(self, far: float = 0.025) -> np.ndarray:
        """From 0 where skin and scan coincide to 1 where they have nothing to do with each other."""
        return 1 - (0.3 + 0.7 * self.agreements) / (1 + (self.distances / far) ** 2) ** 2


def paired(
    cloud: Cloud, positions: np.ndarray, normals: np.ndarray, spacing: float, reach: float = 0.02
) -> tuple[Pairs, Pairs]:
    """Each point with its node, and each node with its point."""

    def pairs(scan: Cloud, nodes: np.ndarray) -> Pairs:
        skin = normals[nodes]
        between = skin + scan.normals * np.sign(np.einsum("ij,ij->i", scan.normals, skin))[:, None]
        between /= np.sqrt(np.einsum("ij,ij->i", between, between))[:, None] + 1e-9
        gaps = positions[nodes] - scan.points
        across = np.einsum("ij,ij->i", gaps, between)
        along = np.sqrt(np.maximum(np.einsum("ij,ij->i", gaps, gaps) - across**2, 0))
        distances = np.hypot(across, np.maximum(along - 0.6 * spacing, 0))
        return Pairs(nodes, gaps, between, distances, agreement(scan, skin))

    of_point, of_node = nearest_pairs(cloud, positions, normals, 0.7 * (spacing + reach))
    return pairs(cloud, of_point), pairs(cloud[of_node], np.arange(len(positions)))


def matched(nodes: Nodes, cloud: Cloud, state: State) -> tuple[Pairs, Pairs]:
    placed = nodes.rigged.placed(state)
    return paired(cloud, placed.positions, placed.turned(nodes.normals), nodes.spacing)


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
    reaches: np.ndarray,
    both_ways: float,
    guide: Callable[[State], Quadratic] | None = None,
) -> CoarseFit:
    """One step for each reach. `guide` is a further term, such as keypoints, for the first half of them."""
    nodes, steps = puppet.coarse, [state]
    for index, reach in enumerate(reaches):
        cost = surface_term(nodes, cloud, nodes.rigged.placed(state), reach, both_ways) + puppet.priors(state)
        if guide and 2 * index < len(reaches):
            cost = cost + guide(state)
        state = state.moved(cost.step(damping(nodes, reach)))
        steps.append(state)
    of_points, of_nodes = (pairs.misses() for pairs in matched(nodes, cloud, state))
    miss, unseen = np.average(of_points, weights=cloud.areas), np.average(of_nodes, weights=nodes.areas)
    total = miss + 0.2 * unseen + 1e-4 * puppet.priors(state).cost
    return CoarseFit(state, of_points, of_nodes, float(miss), float(total), tuple(steps))


def damping(nodes: Nodes, reach: float) -> np.ndarray:
    return _DAMPING * _STIFFNESS / reach**2 * nodes.areas.sum() * nodes.rigged.mobility


def surface_term(nodes: Nodes, cloud: Cloud, placed: Placed, reach: float, both_ways: float) -> Quadratic:
    """Geman-McClure distances both ways, gathered into three rows for each node."""
    normals = placed.turned(nodes.normals)
    count, sliding = len(normals), _SLIDING * reach
    totals, pulls = np.full(count, 1e-9), np.zeros((count, 3))
    both = paired(cloud, placed.positions, normals, nodes.spacing, reach)
    # A node may be far from the scan because the scanner missed it, so its reach is shorter.
    for pairs, areas, scale in zip(both, (cloud.areas, both_ways * nodes.areas), (reach, 0.6 * reach)):
        weights = _STIFFNESS / reach**2 * areas * pairs.agreements / (1 + (pairs.distances / scale) ** 2) ** 2
        forces = pairs.normals * np.einsum("ij,ij->i", pairs.gaps, pairs.normals)[:, None] + sliding * pairs.gaps
        totals += np.bincount(pairs.nodes, weights, count)
        pulls += np.stack([np.bincount(pairs.nodes, weights * column, count) for column in forces.T], axis=1)
    # The square root of each node's stiffness, total (n nᵀ + sliding I), and its inverse applied to the pull.
    across = normals[:, :, None] * normals[:, None, :]
    roots = np.sqrt(1 + sliding) * across + np.sqrt(sliding) * (np.eye(3) - across)
    inverses = across / np.sqrt(1 + sliding) + (np.eye(3) - across) / np.sqrt(sliding)
    residuals = np.einsum("nij,nj->ni", inverses, pulls) / np.sqrt(totals)[:, None]
    return Quadratic.of_residuals(residuals.ravel(), placed.jacobian(roots * np.sqrt(totals)[:, None, None]))
