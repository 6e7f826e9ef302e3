"""Finding how the body lies in the scan: guesses at the up axis, the facing and the scale, each tried by a coarse fit.

Guesses come likeliest first, and the search ends at the first fit that explains the scan.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

import numpy as np
from scipy.spatial.transform import Rotation

from fleshfit.body.keypoints import Keypoints
from fleshfit.core.axes import AXES
from fleshfit.fit.capture.cloud import Cloud, diameter
from fleshfit.fit.capture.clutter import NoSubjectError
from fleshfit.fit.capture.frame import upright
from fleshfit.fit.capture.subject import Subject
from fleshfit.fit.fast.coarse import COARSE_POINTS, LONG_REACHES, CoarseFit, coarse_fit
from fleshfit.fit.fast.keypoints import TRUNK, KeypointTerm, pose_from
from fleshfit.fit.fast.limbs import with_limbs_found
from fleshfit.fit.fast.puppet import Puppet
from fleshfit.fit.fast.state import State
from fleshfit.scan.joints import find_joints

_VIEWS_AGREE = 14.0  # pixels
_CERTAIN = 0.125  # no body that faces the wrong way costs less
_CONVINCING = 0.12  # a fit that misses less than this of the scan ends the search
_PROMISING = 0.3
_HOPELESS = 0.45
_SAME_COST = 0.01  # two starts that end alike have found what there is to find
_LIMBS_MAY_GAIN = 0.03
_SAME_AXIS = np.cos(np.radians(20))


@dataclass(frozen=True, eq=False)
class Hints:
    """What is known before the search. Directions and keypoints are in the scan's axes."""

    scale_for: Callable[[float], float]  # metres per file unit, given a rough stature in file units
    up: np.ndarray | None = None
    facing: np.ndarray | None = None
    keypoints: Keypoints | None = None


@dataclass(frozen=True, eq=False)
class Start:
    scale: float  # metres per file unit
    up: np.ndarray
    state: State
    keypoints: KeypointTerm | None = None


def best_start(puppet: Puppet, subject: Subject, hints: Hints, both_ways: float) -> tuple[Start, CoarseFit]:
    few = subject.cloud.thinned(COARSE_POINTS)
    tried: list[tuple[Start, CoarseFit]] = []
    for rivals in _starts(puppet, subject, hints):
        fits = []
        for start in rivals:
            if hints.facing is None or _facing(start.state) @ hints.facing >= 0:
                fit = coarse_fit(puppet, few.scaled(start.scale), start.state, LONG_REACHES, both_ways, start.keypoints)
                fits.append((start, fit))
                if fit.cost < _CERTAIN:
                    break
        if not fits:
            continue
        start, fit = min(fits, key=lambda pair: pair[1].cost)
        if fit.miss < _PROMISING and all(fit.cost < _LIMBS_MAY_GAIN + other.cost for _, other in tried):
            fit = with_limbs_found(puppet, few.scaled(start.scale), fit, both_ways)
        is_repeat = any(abs(fit.cost - other.cost) < _SAME_COST for _, other in tried if other.miss < _PROMISING)
        tried.append((start, fit))
        if fit.miss < _CONVINCING or is_repeat:
            break
    start, fit = min(tried, key=lambda pair: pair[1].cost)
    if fit.miss > _HOPELESS:
        raise NoSubjectError("no person found: no body, in any pose tried, follows the scan")
    return start, fit


def _facing(state: State) -> np.ndarray:
    return Rotation.from_rotvec(state.pose[0]).apply([0, 0, 1])


def _starts(puppet: Puppet, subject: Subject, hints: Hints) -> Iterator[list[Start]]:
    """Sets of starts. A body from behind can pass for one from the front, so both are always tried."""
    cloud, groups = subject.cloud, _up_guesses(subject, hints.up)
    if hints.keypoints is not None:
        yield from _from_keypoints(puppet, hints.keypoints, groups[0][0], hints)
    for ups in groups:
        doubtful = []
        for up in ups:
            keypoints = _keypoints(cloud, up)
            if keypoints.disagreement < _VIEWS_AGREE:
                yield from _from_keypoints(puppet, keypoints, up, hints)
            else:
                doubtful.append((keypoints, up))
        if doubtful:
            yield from _from_keypoints(puppet, *min(doubtful, key=lambda pair: pair[0].disagreement), hints)
    for up in [up for ups in groups for up in ups][:3]:
        yield _standing(puppet, cloud, up, hints)


def _up_guesses(subject: Subject, up: np.ndarray | None) -> list[list[np.ndarray]]:
    """Floors first, then the file's axes, longest first, with the body's own long axis in case it is tilted."""
    if up is not None:
        return [[up]]
    points = subject.cloud.points[:COARSE_POINTS] - subject.cloud.points.mean(axis=0)
    long_axis = np.linalg.eigh(np.cov(points.T))[1][:, -1]
    axes = sorted(list(AXES.values())[::2], key=lambda axis: -np.ptp(points @ axis))
    # The legs are the long thin end, so the skin is skewed downward.
    lines = [axis * np.copysign(1, -np.mean((points @ axis) ** 3)) for axis in (axes[0], long_axis, *axes[1:])]
    floors = sorted((plane.normal for plane in subject.planes), key=lambda normal: -np.ptp(points @ normal))[:2]
    groups: list[list[np.ndarray]] = []
    for group in [*([normal] for normal in floors), *([line, -line] for line in lines)]:
        groups.append([up for up in group if all(up @ old < _SAME_AXIS for ups in groups for old in ups)])
    return [ups for ups in groups if ups]


def _keypoints(cloud: Cloud, up: np.ndarray) -> Keypoints:
    turn = upright(up)
    found = find_joints(cloud.points @ turn.T, cloud.normals @ turn.T)
    return replace(found, positions=found.positions @ turn)


def _from_keypoints(puppet: Puppet, keypoints: Keypoints, up: np.ndarray, hints: Hints) -> Iterator[list[Start]]:
    if not set(TRUNK) <= set(keypoints.found().names):
        return
    exchanged = tuple(
        name.replace("left", "?").replace("right", "left").replace("?", "right") for name in keypoints.names
    )
    starts = []
    for names in (keypoints.names, exchanged):
        term = KeypointTerm.of(puppet, replace(keypoints, names=names))
        scale = hints.scale_for(term.size() * np.ptp(puppet.model.template[:, 1]))
        term = term.scaled(scale)
        starts.append(Start(scale, up, pose_from(puppet, term), term))
    yield starts


def _standing(puppet: Puppet, cloud: Cloud, up: np.ndarray, hints: Hints) -> list[Start]:
    """Without keypoints: a standing body, its shoulders along the scan's widest direction."""
    points = cloud.points[:COARSE_POINTS]
    scale = hints.scale_for(max(np.ptp(points @ up), 0.5 * diameter(points)))
    widest = np.linalg.eigh(np.cov((points - np.outer(points @ up, up)).T))[1][:, -1]
    facing = np.cross(widest, up) if hints.facing is None else hints.facing
    starts = []
    for side in (1, -1):
        state = puppet.usual_state()
        state.pose[0] = Rotation.from_matrix(upright(up, side * facing).T).as_rotvec()
        skin = np.average(puppet.coarse.rigged.placed(state).positions, axis=0, weights=puppet.coarse.areas)
        state.translation[:] = scale * np.average(cloud.points, axis=0, weights=cloud.areas) - skin
        starts.append(Start(scale, up, state))
    return starts
