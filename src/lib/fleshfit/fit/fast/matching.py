"""Nearest neighbours that also face the same way, so that an arm is not matched to the trunk that it lies against."""

from __future__ import annotations

from dataclasses import dataclass

import numba
import numpy as np
from scipy.sparse import coo_matrix

from fleshfit.fit.capture.cloud import Cloud

_INDEX_BITS = 13  # so at most 8,192 nodes, and as many points where both directions are wanted
_LOW = np.int32(2**_INDEX_BITS - 1)


def nearest_pairs(
    cloud: Cloud, positions: np.ndarray, normals: np.ndarray, turn_length: float
) -> tuple[np.ndarray, np.ndarray]:
    """For each point its node, and for each node its point, by the least |p − x|² + turn_length² (1 − n·m)."""
    points = np.column_stack([cloud.points, cloud.normals * turn_length**2, np.where(cloud.outward, 1, -1)])
    nodes = np.ascontiguousarray(np.column_stack([positions, normals]).T, np.float32)
    return _nearest_pairs(points.astype(np.float32), nodes, np.float32(1.01 * turn_length**2))


@numba.njit(cache=True, fastmath=True)
def _nearest_pairs(points: np.ndarray, nodes: np.ndarray, base: np.float32) -> tuple[np.ndarray, np.ndarray]:
    """All pairs, which beats a tree at these sizes.

    Positive floats sort as their bits do. With the index in the lowest bits, an argmin is a minimum and vectorises.
    """
    count = nodes.shape[1]
    costs = np.empty(count, np.float32)
    bits = costs.view(np.int32)
    of_point, of_node = np.empty(len(points), np.int32), np.full(count, 2**31 - 1, np.int32)
    for i in range(len(points)):
        x, y, z, u, v, w, sign = points[i]
        for k in range(count):
            dx, dy, dz = nodes[0, k] - x, nodes[1, k] - y, nodes[2, k] - z
            facing = nodes[3, k] * u + nodes[4, k] * v + nodes[5, k] * w
            costs[k] = dx * dx + dy * dy + dz * dz + base - max(facing, sign * facing)
        best, tag = np.int32(2**31 - 1), np.int32(i & _LOW)
        for k in range(count):
            cost = np.int32(bits[k] & ~_LOW)
            best = min(best, np.int32(cost | np.int32(k)))
            of_node[k] = min(of_node[k], np.int32(cost | tag))
        of_point[i] = best
    return of_point & _LOW, of_node & _LOW


def agreement(cloud: Cloud, normals: np.ndarray) -> np.ndarray:
    """1 where the scan and the model face the same way, falling to 0 at about 70° between them."""
    facing = np.einsum("ij,ij->i", cloud.normals, normals)
    return np.clip((np.where(cloud.outward, facing, np.abs(facing)) - 0.3) / 0.4, 0, 1)


@dataclass(frozen=True, eq=False)
class Footpoints:
    """Where each scan point meets the skin."""

    faces: np.ndarray  # (points,)
    corners: np.ndarray  # (points, 3) their vertices
    shares: np.ndarray  # (points, 3) barycentric
    normals: np.ndarray  # (points, 3) of the skin there
    heights: np.ndarray  # (points,) signed distance, positive outside the skin


class SkinWalker:
    """Finds footpoints by walking downhill over the mesh from a face near each point."""

    def __init__(self, faces: np.ndarray) -> None:
        self.faces = np.ascontiguousarray(faces, np.int64)
        rings = coo_matrix((np.ones(faces.size), (faces.ravel(), np.arange(faces.size) // 3))).tocsr()
        self._starts, self._ring_faces = rings.indptr, rings.indices

    def face_at(self, vertices: np.ndarray) -> np.ndarray:
        return self._ring_faces[np.minimum(self._starts[vertices], self.faces.size - 1)]

    def footpoints(
        self, points: np.ndarray, seeds: np.ndarray, vertices: np.ndarray, normals: np.ndarray
    ) -> Footpoints:
        arrays = (np.ascontiguousarray(array, float) for array in (points, vertices, normals))
        faces, *rest = _walk(seeds.astype(np.int64), self.faces, self._starts, self._ring_faces, *arrays)
        return Footpoints(faces, self.faces[faces], *rest)


@numba.njit(cache=True, fastmath=True)
def _walk(
    seeds: np.ndarray,
    faces: np.ndarray,
    starts: np.ndarray,
    ring_faces: np.ndarray,
    points: np.ndarray,
    vertices: np.ndarray,
    normals: np.ndarray,
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    count = len(points)
    found, shares = seeds.copy(), np.zeros((count, 3))
    facing, heights = np.zeros((count, 3)), np.zeros(count)
    for i in range(count):
        least, s, t = _closest_in_triangle(points, i, vertices, faces, found[i])
        vertex = -1
        for _ in range(60):
            nearest = faces[found[i], 0 if 1 - s - t >= max(s, t) else 1 if s >= t else 2]
            if nearest == vertex or min(s, t, 1 - s - t) > 1e-9:
                break
            vertex = nearest
            for at in range(starts[vertex], starts[vertex + 1]):
                closest = _closest_in_triangle(points, i, vertices, faces, ring_faces[at])
                if closest[0] < least:
                    found[i], (least, s, t) = ring_faces[at], closest
        shares[i, 0], shares[i, 1], shares[i, 2] = 1 - s - t, s, t
        side = length = 0.0
        for x in range(3):
            gap = points[i, x]
            for k in range(3):
                gap -= shares[i, k] * vertices[faces[found[i], k], x]
                facing[i, x] += shares[i, k] * normals[faces[found[i], k], x]
            side += gap * facing[i, x]
            length += facing[i, x] ** 2
        for x in range(3):
            facing[i, x] /= np.sqrt(length) + 1e-12
        heights[i] = np.sqrt(max(least, 0.0)) * (1 if side >= 0 else -1)
    return found, shares, facing, heights


@numba.njit(cache=True, fastmath=True, inline="always")
def _closest_in_triangle(
    points: np.ndarray, i: int, vertices: np.ndarray, faces: np.ndarray, face: int
) -> tuple[float, float, float]:
    """The least |s e + t f − g|² over the triangle with edges e and f, and its s and t."""
    a, b, c = faces[face, 0], faces[face, 1], faces[face, 2]
    ee = ef = ff = eg = fg = gg = 0.0
    for x in range(3):
        e, f, g = vertices[b, x] - vertices[a, x], vertices[c, x] - vertices[a, x], points[i, x] - vertices[a, x]
        ee, ef, ff, eg, fg, gg = ee + e * e, ef + e * f, ff + f * f, eg + e * g, fg + f * g, gg + g * g
    determinant = ee * ff - ef * ef
    s, t = eg * ff - fg * ef, fg * ee - eg * ef
    if s >= 0 and t >= 0 and s + t < determinant:
        return gg - (s * eg + t * fg) / determinant, s / determinant, t / determinant
    s, t = min(max(eg / (ee + 1e-30), 0.0), 1.0), min(max(fg / (ff + 1e-30), 0.0), 1.0)
    across = ee - 2 * ef + ff
    u = min(max((fg - eg + ee - ef) / (across + 1e-30), 0.0), 1.0)
    best = (gg - s * (2 * eg - s * ee), s, 0.0)
    squared = gg - t * (2 * fg - t * ff)
    if squared < best[0]:
        best = (squared, 0.0, t)
    squared = gg - 2 * eg + ee - u * (2 * (fg - eg + ee - ef) - u * across)
    if squared < best[0]:
        best = (squared, 1 - u, u)
    return best
