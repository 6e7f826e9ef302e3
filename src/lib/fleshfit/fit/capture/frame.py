"""The scan's unit and axes."""

from __future__ import annotations

import numpy as np

from fleshfit.core.axes import AXES
from fleshfit.core.units import METRES_PER_UNIT

# No two units are closer than a factor of 2.54, so at most one of them puts a stature in this range.
ADULT_HEIGHTS = (1.25, 2.25)
_EXACT = 2e-5
_NEARLY = 1.5e-3
_CENTRED = 0.01


def nearest_axis(direction: np.ndarray) -> str:
    return max(AXES, key=lambda name: AXES[name] @ direction)


def upright(up: np.ndarray, facing: np.ndarray | None = None) -> np.ndarray:
    """The rotation that takes `up` to +Y and, as nearly as it can, `facing` to +Z."""
    if facing is None:
        facing = np.eye(3)[2 - np.abs(up[::-1]).argmin()]
    left = np.cross(up, facing)
    left = left / np.linalg.norm(left)
    return np.array([left, up, np.cross(left, up)])


def unit_for(height: float, slack: float = 1.0) -> str | None:
    """The unit in which this is an adult's height, if there is one. `slack` widens the range for a rough height."""
    low, high = ADULT_HEIGHTS
    return next(
        (unit for unit, metres in METRES_PER_UNIT.items() if low / slack < height * metres < high * slack), None
    )


def is_normalised(points: np.ndarray) -> bool:
    """Whether the scan was scaled to fit a unit box or ball. It may then look like metres, and is not."""
    if np.ptp(points[:: 1 + len(points) // 1000], axis=0).max() > 2.1:
        return False
    low, high = points.min(axis=0), points.max(axis=0)
    centres = np.array([np.zeros(3), (low + high) / 2, points.mean(axis=0)])
    balls = [2 * np.sqrt(((points - centre) ** 2).sum(axis=1).max()) for centre in centres]
    spans = np.array([(high - low).max(), *balls, np.linalg.norm(high - low), 2 * max(high.max(), -low.min())])
    misses = np.abs(spans[:, None] / [1, 2] - 1)
    # Points drawn from a centred, normalised mesh fall a little short of its box or ball.
    is_centred = np.abs(centres[1:]).max(axis=1).min() < _CENTRED
    return bool(misses.min() < _EXACT or (is_centred and misses[:2].min() < _NEARLY))
