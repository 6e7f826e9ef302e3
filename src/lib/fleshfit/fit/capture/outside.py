"""Which side of each point is the open air. That orients the normals, and exposes caps and seams inside a mesh."""

from __future__ import annotations

from dataclasses import replace
from itertools import product

import numba
import numpy as np

from fleshfit.fit.capture.cloud import Cloud

_DIRECTIONS = np.array([step for step in product((-1.0, 0.0, 1.0), repeat=3) if step > (0, 0, 0)])
_MAX_PIXELS = 600


def oriented(cloud: Cloud) -> tuple[Cloud, np.ndarray]:
    """The cloud with its normals turned outward where that can be told, and which points can be seen from outside."""
    front, back = (_openness(cloud, side) for side in (1.0, -1.0))
    normals = cloud.normals * np.where(front >= back, 1.0, -1.0)[:, None]
    more, less = np.maximum(front, back), np.minimum(front, back)
    outward = less <= 0.2 * more
    if outward.mean() < 0.5:
        # An open shell, as from one depth image: its convex side is the more open one, and faces the camera.
        towards_camera = (more - less) @ normals
        facing = normals @ (towards_camera / (np.linalg.norm(towards_camera) + 1e-12))
        normals, outward = normals * np.where(facing >= 0, 1.0, -1.0)[:, None], np.abs(facing) > 0.3
    return replace(cloud, normals=normals, outward=outward), more >= 1


def _openness(cloud: Cloud, side: float) -> np.ndarray:
    """In how many of 26 directions a probe just off that side of each point sees past the rest of the scan."""
    points = cloud.points - cloud.points.mean(axis=0)
    radius = np.linalg.norm(points, axis=1).max()
    pixel = max(1.1 * cloud.spacing, 2 * radius / _MAX_PIXELS)
    normals = side * cloud.normals
    counts = np.zeros(len(points))
    for direction in _DIRECTIONS:
        axes = np.linalg.svd(direction[None])[2].T
        _count_open(points @ axes / pixel, normals @ axes, int(radius / pixel) + 4, counts)
    return counts


@numba.njit(cache=True)
def _count_open(points: np.ndarray, normals: np.ndarray, half: int, counts: np.ndarray) -> None:
    """Look along the first axis from both ends, through a depth buffer of unit pixels."""
    low, high = np.full((2 * half, 2 * half), np.inf), np.full((2 * half, 2 * half), -np.inf)
    for i in range(len(points)):
        row, column = int(points[i, 1] + half - 0.5), int(points[i, 2] + half - 0.5)
        for r in range(row, row + 2):
            for c in range(column, column + 2):
                low[r, c], high[r, c] = min(low[r, c], points[i, 0]), max(high[r, c], points[i, 0])
    for i in range(len(points)):
        depth = points[i, 0] + 1.5 * normals[i, 0]
        r, c = int(points[i, 1] + 1.5 * normals[i, 1] + half), int(points[i, 2] + 1.5 * normals[i, 2] + half)
        counts[i] += (normals[i, 0] > 0.2 and depth > high[r, c]) or (normals[i, 0] < -0.2 and depth < low[r, c])
