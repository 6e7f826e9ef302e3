"""Pictures of a cloud as a smooth, skin-coloured surface on a dark ground, which is what a pose network can read.

Each point is a soft disc. The discs nearest the camera are blended in each pixel, and shaded by their normals or,
for a bare cloud, by the slope of the blended depth. The lamp is at the camera, so a normal's sign does not matter.
"""

import numba
import numpy as np

from fleshfit.scan.cameras import FAR, IMAGE_SIZE, NEAR, Cameras
from fleshfit.scan.sampling import random_subset

SKIN = (0.90, 0.72, 0.62)
GROUND = 0.12
AMBIENT = 0.2
SURFACE_DEPTH = 0.03  # points this far behind the nearest still belong to its surface
_POINTS_PER_PIXEL = 0.5
_MAX_RADIUS = 0.04


def render_views(
    points: np.ndarray, normals: np.ndarray | None, cameras: Cameras, size: int = IMAGE_SIZE
) -> np.ndarray:
    """RGB images in [0, 1], (views, size, size, 3), of a cloud in metres. Normals may point in or out."""
    chosen = random_subset(len(points), int(_POINTS_PER_PIXEL * size**2), np.random.default_rng(0))
    points = np.ascontiguousarray(points[chosen], float)
    normals = np.zeros((0, 3)) if normals is None else np.ascontiguousarray(normals[chosen], float)
    radius, focal_length = _disc_radius(points), cameras.focal_length * size / IMAGE_SIZE
    images = np.full((len(cameras), size, size, 3), GROUND, np.float32)
    for image, rotation, shift in zip(images, cameras.rotations, cameras.shifts, strict=True):
        _shade(
            image, _splat(points @ rotation.T + shift, normals @ rotation.T, radius, focal_length, size), focal_length
        )
    return images


def _disc_radius(points: np.ndarray) -> float:
    """Wide enough that a disc nearly always reaches its fifth neighbour, so the surface has no pinholes."""
    probes = points[:: max(len(points) // 64, 1)]
    return min(float(np.quantile(_fifth_neighbour_distances(probes.copy(), points), 0.7)), _MAX_RADIUS)


@numba.njit(cache=True, fastmath=True)
def _fifth_neighbour_distances(probes: np.ndarray, points: np.ndarray) -> np.ndarray:
    nearest = np.full((len(probes), 6), 1e30)
    for i in range(len(probes)):
        for j in range(len(points)):
            squared = 0.0
            for axis in range(3):
                squared += (probes[i, axis] - points[j, axis]) ** 2
            if 0 < squared < nearest[i, 4]:
                rank = 4
                while rank > 0 and nearest[i, rank - 1] > squared:
                    nearest[i, rank] = nearest[i, rank - 1]
                    rank -= 1
                nearest[i, rank] = squared
    return np.sqrt(nearest[:, 4])


@numba.njit(cache=True, fastmath=True, nogil=True)
def _splat(seen: np.ndarray, normals: np.ndarray, radius: float, focal_length: float, size: int) -> np.ndarray:
    """For each pixel, the weighted sums of 1, depth and light over the discs of the nearest surface."""
    nearest = np.full((size, size), FAR, np.float32)
    sums = np.zeros((size, size, 3), np.float32)
    for blending in range(2):
        for i in range(len(seen)):
            depth = seen[i, 2]
            if not NEAR < depth < FAR:
                continue
            scale = focal_length / depth
            x, y = seen[i, 0] * scale + (size - 1) / 2, seen[i, 1] * scale + (size - 1) / 2
            reach = min(max(radius * scale, 1.0), size / 32)
            light = 0.0
            if blending and len(normals):
                away = normals[i, 0] * seen[i, 0] + normals[i, 1] * seen[i, 1] + normals[i, 2] * depth
                light = abs(away) / np.sqrt(seen[i, 0] ** 2 + seen[i, 1] ** 2 + depth**2)
            for row in range(max(int(y - reach + 1), 0), min(int(y + reach + 1), size)):
                for column in range(max(int(x - reach + 1), 0), min(int(x + reach + 1), size)):
                    closeness = 1 - ((column - x) ** 2 + (row - y) ** 2) / reach**2
                    if closeness <= 0:
                        continue
                    if not blending:
                        nearest[row, column] = min(nearest[row, column], depth)
                    elif depth < nearest[row, column] + SURFACE_DEPTH:
                        weight = closeness**2 + 1e-6
                        sums[row, column, 0] += weight
                        sums[row, column, 1] += weight * depth
                        sums[row, column, 2] += weight * light
    return sums


@numba.njit(cache=True, fastmath=True, nogil=True)
def _shade(image: np.ndarray, sums: np.ndarray, focal_length: float) -> None:
    for row in range(1, len(image) - 1):
        for column in range(1, len(image) - 1):
            if sums[row, column, 0] == 0:
                continue
            light = sums[row, column, 2] / sums[row, column, 0]
            if light == 0:
                depth = sums[row, column, 1] / sums[row, column, 0]
                x = _rise(sums, row, column + 1, depth) - _rise(sums, row, column - 1, depth)
                y = _rise(sums, row + 1, column, depth) - _rise(sums, row - 1, column, depth)
                across, down = column - len(image) / 2, row - len(image) / 2
                z = (2 * depth + x * across + y * down) / focal_length  # the normal is (x, y, −z)
                light = 2 * depth / np.sqrt((x * x + y * y + z * z) * (across**2 + down**2 + focal_length**2))
            for channel in range(3):
                image[row, column, channel] = SKIN[channel] * (AMBIENT + (1 - AMBIENT) * light)


@numba.njit(cache=True, fastmath=True, inline="always")
def _rise(sums: np.ndarray, row: int, column: int, depth: float) -> float:
    """How much deeper a neighbouring pixel lies; at an outline the surface is taken to curve away."""
    if sums[row, column, 0] == 0:
        return SURFACE_DEPTH
    return min(max(sums[row, column, 1] / sums[row, column, 0] - depth, -SURFACE_DEPTH), SURFACE_DEPTH)
