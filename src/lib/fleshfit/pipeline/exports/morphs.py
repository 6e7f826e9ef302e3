"""Any number of frames as a bounded number of morph targets, by a singular value decomposition that is kept up to date.

A target for each frame would make a minute of motion a 260 MB file that no viewer plays.
"""

from dataclasses import dataclass

import numpy as np

MAX_TARGETS = 128
# Targets are added until this much is left, as an RMS over frames and vertices, in metres.
TOLERANCE = 5e-5
_WORKING_RANK = 160
_BLOCK = 96


@dataclass(frozen=True, eq=False)
class Morphs:
    targets: np.ndarray  # (targets, vertices, 3)
    weights: np.ndarray  # (frames, targets), from 0 to 1
    rms_error: float  # metres


class MorphCompressor:
    """Holds frames ≈ weights @ shapes, with orthonormal columns of weights and the shapes in order of size."""

    def __init__(self, vertex_count: int) -> None:
        self._rows = np.zeros((_WORKING_RANK + _BLOCK, 3 * vertex_count), np.float32)  # the shapes, then new frames
        self._sizes = np.zeros(0)  # each shape's squared norm
        self._waiting = 0
        self._mixings: list[tuple[np.ndarray, np.ndarray]] = []  # from each merge's shapes to the old ones and frames
        self._lost = 0.0

    def add(self, offsets: np.ndarray) -> None:
        self._rows[len(self._sizes) + self._waiting] = offsets.ravel()
        self._waiting += 1
        if self._waiting == _BLOCK:
            self._merge()

    def finish(self) -> Morphs:
        self._merge()
        samples = sum(len(frames) for _, frames in self._mixings) * self._rows.shape[1] // 3
        errors = np.sqrt((self._lost + np.append(np.cumsum(self._sizes[::-1])[::-1], 0)) / samples)
        count = min(int((errors > TOLERANCE).sum()), len(self._sizes), MAX_TARGETS - 1)
        blocks, mixing = [], np.eye(len(self._sizes), count)
        for to_old, to_frames in reversed(self._mixings):
            blocks.append(to_frames @ mixing)
            mixing = to_old @ mixing
        weights = np.concatenate(blocks[::-1])
        shapes = self._rows[:count]
        # Blender, for one, clamps weights to 0..1. So the first target is always on, and the others start from it.
        lowest, spans = weights.min(axis=0), np.ptp(weights, axis=0)
        varies = spans > 0
        targets = np.vstack(
            [lowest.astype(np.float32) @ shapes, shapes[varies] * spans[varies, None].astype(np.float32)]
        )
        weights = np.column_stack([np.ones(len(weights)), (weights - lowest)[:, varies] / spans[varies]])
        return Morphs(targets.reshape(len(targets), -1, 3), weights, float(errors[count]))

    def _merge(self) -> None:
        rank = len(self._sizes)
        rows = self._rows[: rank + self._waiting]
        sizes, mixing = np.linalg.eigh((rows @ rows.T).astype(float))
        sizes, mixing = np.maximum(sizes[::-1], 0), mixing[:, ::-1][:, :_WORKING_RANK].astype(np.float32)
        self._rows[: mixing.shape[1]] = mixing.T @ rows
        self._mixings.append((mixing[:rank], mixing[rank:]))
        self._sizes, self._waiting = sizes[:_WORKING_RANK], 0
        self._lost += sizes[_WORKING_RANK:].sum()
