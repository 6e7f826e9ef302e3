"""How well a fitted skin and its scan bear each other out."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from scipy.sparse import coo_matrix
from scipy.sparse.csgraph import connected_components
from scipy.spatial import cKDTree

from fleshfit.body.skeleton import JOINT_INDEX
from fleshfit.fit.capture.cloud import Cloud
from fleshfit.fit.fast.fine import Contact
from fleshfit.fit.fast.puppet import HANDS, Puppet
from fleshfit.fit.fast.state import State
from fleshfit.measure.gauges import Reading

FAR = 0.025  # m: a point farther from the skin is unexplained
_HAIR = 0.1  # m: the same, round the head
_SEEN_WITHIN = 0.02  # m
_OBSERVED_SHARE = 0.75
_CURLED = np.radians(40)
_LEADING_COMPONENTS = 30


@dataclass(frozen=True)
class Evidence:
    """All of it is about the parametric body: free offsets could hide a wrong fit."""

    median_distance: float  # m, from the scan to the skin
    unexplained: float  # the share of the scan that is far from the skin
    stray_patch: float  # m², the largest connected part of that share
    coverage: float  # the share of the skin that has scan on it
    shape_surprise: float  # the RMS of the leading shape components, in standard deviations
    past_limits: float  # radians: the largest excess over a joint's range


def seen_vertices(cloud: Cloud, touch: Contact) -> np.ndarray:
    """Which vertices have scan points on them."""
    on_skin = cloud.points[(touch.distances < FAR) & (touch.agreements > 0)]
    reach = max(_SEEN_WITHIN, 1.5 * cloud.spacing)
    return np.isfinite(cKDTree(on_skin, balanced_tree=False).query(touch.vertices, distance_upper_bound=reach)[0])


def evidence_for(puppet: Puppet, cloud: Cloud, state: State, touch: Contact, seen: np.ndarray) -> Evidence:
    nodes = puppet.fine
    by_head = nodes.joints[nodes.owners[touch.feet.corners[:, 0]]] == JOINT_INDEX["head"]
    far = touch.distances > np.where(by_head, _HAIR, FAR)
    return Evidence(
        median_distance=float(np.median(touch.distances)),
        unexplained=float(np.average(far, weights=cloud.areas)),
        stray_patch=_largest_patch(cloud[far], 3 * cloud.spacing),
        coverage=float(np.average(seen[nodes.vertices], weights=nodes.areas)),
        shape_surprise=float(np.sqrt(np.mean(state.betas[:_LEADING_COMPONENTS] ** 2))),
        past_limits=float(np.abs(puppet.pose_prior.excess(state.pose)).max()),
    )


def _largest_patch(cloud: Cloud, link: float) -> float:
    if len(cloud) < 2:
        return 0.0
    links = cKDTree(cloud.points).query_pairs(link, output_type="ndarray")
    _, labels = connected_components(coo_matrix((np.ones(len(links)), links.T), (len(cloud),) * 2), directed=False)
    return float(np.bincount(labels, cloud.areas).max())


def observed(puppet: Puppet, state: State, seen: np.ndarray, readings: list[Reading]) -> list[bool]:
    """Whether the scan covers the skin that each reading depends on. A fist shows nothing of its fingers' length."""
    seen, parents = seen.copy(), puppet.model.parents
    for joint in np.flatnonzero(np.abs(state.pose[:, 2]) > _CURLED):
        for wrist in set(HANDS) & {parents[joint]}:
            seen[puppet.model.body_weights[:, wrist] > 0.9] = False
    pulls = [np.linalg.norm(reading.gradient, axis=1) for reading in readings]
    return [
        bool(pull @ seen[reading.vertex_ids] >= _OBSERVED_SHARE * pull.sum()) for pull, reading in zip(pulls, readings)
    ]
