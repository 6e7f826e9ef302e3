"""Which way each palm faces, and whether it is a fist. A descent cannot turn a hand over, so several starts compete."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from fleshfit.body.skeleton import BODY_JOINTS
from fleshfit.fit.capture.cloud import Cloud
from fleshfit.fit.fast.coarse import damping, matched, surface_term
from fleshfit.fit.fast.puppet import ELBOWS, HANDS, Puppet
from fleshfit.fit.fast.state import State

_STARTS = tuple(np.radians([(twist, curl) for twist in (-95, -10, 70) for curl in (10, 70)]))
_REACHES = np.geomspace(0.05, 0.015, 5)
_HAND_LENGTH = 0.24
_POINTS = 500
_FAR = 0.012


def with_hands_turned(puppet: Puppet, cloud: Cloud, state: State, both_ways: float) -> State:
    """Both hands go through each start together, and each keeps the pose that suited it best."""
    nodes, prior = puppet.hands, puppet.pose_prior
    near = _near_hands(puppet, cloud, state)
    if len(near) < 30:
        return state
    chains = [_chain(puppet, elbow, wrist) for elbow, wrist in zip(ELBOWS, HANDS)]
    held = np.full(state.size, 1e12)
    held[3 : state.first_beta].reshape(-1, 3)[np.concatenate(chains)] = 0
    best, pose = [np.inf, np.inf], state.pose.copy()
    for start in (None, *_STARTS):
        trial = state if start is None else _restarted(puppet, state, chains, *start)
        for reach in _REACHES:
            cost = surface_term(nodes, near, nodes.rigged.placed(trial), reach, both_ways) + prior.term(trial)
            trial = trial.moved(cost.step(damping(nodes, reach) + held))
        to_skin, to_scan = matched(nodes, near, trial)
        point_costs, node_costs = near.areas * to_skin.misses(_FAR), both_ways * nodes.areas * to_scan.misses(_FAR)
        for side, chain in enumerate(chains):
            own, alone = np.isin(nodes.joints, chain), prior.usual.copy()
            alone[chain] = trial.pose[chain]
            score = point_costs[own[to_skin.nodes]].sum() + node_costs[own].sum() + 1e-4 * prior.cost(alone)
            if score < best[side]:
                best[side], pose[chain] = score, trial.pose[chain]
    return replace(state, pose=pose)


def _near_hands(puppet: Puppet, cloud: Cloud, state: State) -> Cloud:
    """Points within reach of a wrist that no other part of the body explains."""
    wrists = puppet.hands.rigged.placed(state).skeleton.joints[list(HANDS)]
    near = cloud[np.linalg.norm(cloud.points[:, None] - wrists, axis=2).min(axis=1) < _HAND_LENGTH][:8000]
    if len(near) == 0:
        return near
    pairs = matched(puppet.coarse, near, state)[0]
    near = near[np.isin(puppet.coarse.joints[pairs.nodes], ELBOWS + HANDS) | (pairs.misses() > 0.6)]
    return near.thinned(_POINTS) if len(near) else near


def _chain(puppet: Puppet, elbow: int, wrist: int) -> list[int]:
    chain = [elbow, wrist]
    for joint in range(len(BODY_JOINTS), puppet.model.joint_count):
        if puppet.model.parents[joint] in chain:
            chain.append(joint)
    return chain


def _restarted(puppet: Puppet, state: State, chains: list[list[int]], twist: float, curl: float) -> State:
    pose = state.pose.copy()
    for (_, wrist, *fingers), side in zip(chains, (-1, 1)):
        pose[wrist], pose[fingers] = (twist, 0, 0), (0, 0, side * curl)
    return replace(state, pose=pose)
