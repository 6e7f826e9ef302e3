"""How the skinned body carries the free nodes: a node displaced by u is at x = s + A u in the world."""

from collections import deque
from collections.abc import Iterator
from functools import cache
from itertools import count, islice
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array
from threadpoolctl import ThreadpoolController

from fleshfit.core.arrays import Array
from fleshfit.flesh.layer.mesh import Layer
from fleshfit.flesh.triples import ONE, dots, kernel, mix, read, read_matrix, write
from fleshfit.motion.motion import Motion

STEPS_PER_BATCH = 32  # enough for the pose blend shapes to be a matrix product that memory does not limit
# Laplacian interpolation leaves every joint a trace of weight at every inner node.
NEGLIGIBLE_WEIGHT = 1e-4

# Second differences, as weights by offset. The three-point one would blunt a 15 Hz impact by 5% at the default step.
_FOURTH_ORDER = {-2: -1 / 12, -1: 16 / 12, 0: -30 / 12, 1: 16 / 12, 2: -1 / 12}
_CENTRAL = {-1: 1.0, 0: -2.0, 1: 1.0}
_FORWARD = {0: 2.0, 1: -5.0, 2: 4.0, 3: -1.0}
_BACKWARD = {-offset: weight for offset, weight in _FORWARD.items()}
_REACH = 3


class Drive(NamedTuple):
    time: float
    positions: np.ndarray  # s, (free nodes, 3)
    accelerations: np.ndarray  # s̈
    turns: np.ndarray  # A, (free nodes, 3, 3): blended rotations, which a sharp twist can make singular
    joint_rotations: np.ndarray  # (joints, 3, 3), as in `PosedSkeleton`
    joint_shifts: np.ndarray  # (joints, 3)

    def halfway_to(self, other: Drive) -> Drive:
        return Drive._make(sum(pair) / 2 for pair in zip(self, other, strict=True))  # type: ignore[arg-type]


def drives(layer: Layer, motion: Motion, step: float, first: int = 0) -> Iterator[Drive]:
    """The drive at times `first` x `step` and on, without end.

    s̈ is a finite difference of s. Within a clip it never reaches past the ends, where the body is coming to a halt,
    which is no part of the motion.
    """
    last, skinned = steps_in(motion, step), _skinned(layer, motion, step, first - _REACH)
    window = deque(islice(skinned, 2 * _REACH), maxlen=2 * _REACH + 1)
    for index, newest in enumerate(skinned, first):
        window.append(newest)
        at_ends = {1: _CENTRAL, last - 1: _CENTRAL, 0: _FORWARD, last: _BACKWARD} if last >= _REACH else {}
        stencil = at_ends.get(index, _FOURTH_ORDER)
        accelerations: Array = sum(
            weight / step**2 * window[_REACH + offset].positions for offset, weight in stencil.items()
        )
        yield window[_REACH]._replace(accelerations=accelerations)


def steps_in(motion: Motion, step: float) -> int:
    return int(motion.duration / step + 1e-6)


def _skinned(layer: Layer, motion: Motion, step: float, first: int) -> Iterator[Drive]:
    free = slice(layer.free_count)
    kept = np.where(np.abs(layer.skin_weights[free]) > NEGLIGIBLE_WEIGHT, layer.skin_weights[free], 0)
    weights = csr_array(kept / kept.sum(axis=1, keepdims=True), dtype=float)
    starts, joints = weights.indptr.astype(np.uint32), weights.indices.astype(np.uint32)
    rest = np.ascontiguousarray(layer.nodes[free], float).ravel()
    pose_dirs = np.ascontiguousarray(layer.pose_dirs[free], np.float32).reshape(len(rest), -1)
    for start in count(first, STEPS_PER_BATCH):
        times = step * np.arange(start, start + STEPS_PER_BATCH)
        skeleton = motion.skeleton(layer.body, times)
        with _thread_pools().limit(limits=1):  # idle BLAS threads would spin between batches
            corrections = skeleton.pose_features.astype(np.float32) @ pose_dirs.T
        for time, correction, rotations, shifts in zip(
            times, corrections, skeleton.rotations, skeleton.shifts, strict=True
        ):
            positions, turns = _skin(rest, correction, starts, joints, weights.data, rotations.ravel(), shifts.ravel())
            positions = positions.reshape(-1, 3)
            yield Drive(time, positions, positions[:0], turns.reshape(-1, 3, 3), rotations, shifts)


@cache
def _thread_pools() -> ThreadpoolController:
    return ThreadpoolController()


@kernel
def _skin(
    rest: np.ndarray,
    correction: np.ndarray,
    starts: np.ndarray,
    joints: np.ndarray,
    weights: np.ndarray,
    rotations: np.ndarray,
    shifts: np.ndarray,
) -> tuple[np.ndarray, np.ndarray]:
    positions, turns = np.empty(len(rest)), np.empty(3 * len(rest))
    for node in range(len(starts) - 1):
        a = b = c = shift = (0.0, 0.0, 0.0)
        entry = np.intp(starts[node])
        while entry < starts[node + 1]:
            weight, (x, y, z) = weights[entry], read_matrix(rotations, 9 * joints[entry])
            a, b, c = mix(ONE, a, weight, x), mix(ONE, b, weight, y), mix(ONE, c, weight, z)
            shift = mix(ONE, shift, weight, read(shifts, 3 * joints[entry]))
            entry += 1
        point = mix(1.0, read(rest, 3 * node), 1.0, read(correction, 3 * node))
        write(positions, 3 * node, mix(ONE, dots((a, b, c), point), ONE, shift))
        write(turns, 9 * node, a)
        write(turns, 9 * node + 3, b)
        write(turns, 9 * node + 6, c)
    return positions, turns
