"""Finding a limb that the first pose missed: try many poses of it against the points that nothing else explains."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from fleshfit.body.skeleton import JOINT_INDEX
from fleshfit.core.rotations import rotation_matrices
from fleshfit.fit.capture.cloud import Cloud
from fleshfit.fit.fast.coarse import SHORT_REACHES, CoarseFit, coarse_fit, paired
from fleshfit.fit.fast.puppet import Puppet
from fleshfit.fit.fast.state import State

LIMBS = {
    f"{side} {limb}": [JOINT_INDEX[f"{side}_{joint}"] for joint in joints]
    for limb, joints in {"leg": ("hip", "knee", "ankle", "foot"), "arm": ("shoulder", "elbow", "wrist")}.items()
    for side in ("left", "right")
}
_TRIES = 700
_REFINED = 2
_LOST_AREA = 0.012  # m², about a third of a hand


def lost_area(cloud: Cloud, fit: CoarseFit) -> float:
    return float(cloud.areas[fit.point_misses > 0.85].sum())


def with_limbs_found(puppet: Puppet, cloud: Cloud, fit: CoarseFit, both_ways: float) -> CoarseFit:
    """The fit, or a better one. It costs nothing where all of the scan is explained already."""
    rng = np.random.default_rng(0)
    tries = dict.fromkeys(LIMBS, 0)
    for _ in range(6):
        if lost_area(cloud, fit) < _LOST_AREA:
            break
        doubts = {name: _doubt(puppet, fit, LIMBS[name]) / (1 + 2 * tries[name]) for name in LIMBS}
        name = max(doubts, key=doubts.__getitem__)
        if doubts[name] < 0.2:
            break
        tries[name] += 1
        for state in _proposals(puppet, cloud, fit.state, LIMBS[name], rng):
            other = coarse_fit(puppet, cloud, state, SHORT_REACHES, both_ways)
            if other.cost < fit.cost:
                fit = replace(other, steps=fit.steps + other.steps)
    return fit


def _doubt(puppet: Puppet, fit: CoarseFit, joints: list[int]) -> float:
    """How badly the limb's worst segment lies on the scan."""
    nodes = puppet.coarse
    segments = (nodes.joints == joint for joint in joints[:3])
    return max(float(np.average(fit.node_misses[part], weights=nodes.areas[part])) for part in segments if part.any())


def _proposals(puppet: Puppet, cloud: Cloud, state: State, joints: list[int], rng: np.random.Generator) -> list[State]:
    nodes, prior = puppet.coarse, puppet.pose_prior
    limb = np.isin(nodes.joints, joints)
    placed = nodes.rigged.placed(state)
    by_others = paired(cloud, placed.positions[~limb], placed.turned(nodes.normals)[~limb], nodes.spacing)[0].misses()
    within_reach = np.linalg.norm(cloud.points - placed.skeleton.joints[joints[0]], axis=1) < 1.1
    free = cloud[(by_others > 0.6) & within_reach][:150]
    if len(free) < 10:
        return []
    poses = np.tile(state.pose, (_TRIES, 1, 1))
    poses[:, joints] = prior.usual[joints]
    moving, hinge = joints[:2], prior.spread[joints[1]].argmax()
    drawn = rng.uniform(prior.lowest[moving], prior.highest[moving], (_TRIES, 2, 3))
    poses[:, moving[0]], poses[:, moving[1], hinge] = drawn[:, 0], drawn[:, 1, hinge]
    few = rng.permutation(np.flatnonzero(limb))[:60]
    skeleton = nodes.rigged.shaped(state.betas).skeleton(rotation_matrices(poses), state.translation)
    positions = skeleton.skin(placed.rest[few], nodes.rigged.points.skin_weights[few]).transpose(1, 0, 2)
    points = free.points.astype(np.float32)
    squared = np.min([(at**2).sum(axis=1)[:, None] - 2 * at @ points.T for at in positions], axis=0)
    gains = (free.areas / (1 + (squared + (points**2).sum(axis=1)) / 0.08**2)).sum(axis=1)
    scores = gains / free.areas.sum() - 1e-3 * prior.cost(poses)
    return [replace(state, pose=poses[index]) for index in np.argsort(-scores)[:_REFINED]]
