"""The tape's inner loops. Each reading comes with its gradient, as vertex numbers and one vector for each.

Which edges a plane cuts, and which cut points lie on the hull, is decided outside the gradient.
"""

from __future__ import annotations

import numpy as np
from numba import njit

_SAME_POINT = 1e-9


@njit(cache=True, nogil=True)
def cut(vertices: np.ndarray, edges: np.ndarray, normal: np.ndarray, level: float) -> tuple[np.ndarray, np.ndarray]:
    """The edges that cross the plane normal · x = level, and how far along each the crossing is."""
    ends = np.empty_like(edges)
    shares = np.empty(len(edges))
    x, y, z = normal[0], normal[1], normal[2]
    count = 0
    for edge in range(len(edges)):
        a, b = edges[edge, 0], edges[edge, 1]
        above_a = vertices[a, 0] * x + vertices[a, 1] * y + vertices[a, 2] * z - level
        above_b = vertices[b, 0] * x + vertices[b, 1] * y + vertices[b, 2] * z - level
        if (above_a > 0) != (above_b > 0):
            ends[count, 0], ends[count, 1] = a, b
            shares[count] = above_a / (above_a - above_b)
            count += 1
    return ends[:count], shares[:count]


@njit(cache=True, nogil=True)
def convex_hull(flat: np.ndarray) -> np.ndarray:
    """The corners of the hull of (points, 2), anticlockwise, by Andrew's monotone chain."""
    order = np.empty(len(flat), np.int64)
    count = 0
    for point in range(len(flat)):  # a section has a hundred points or so, which insertion sorts fastest
        u, v = flat[point, 0], flat[point, 1]
        place = count
        while place and (flat[order[place - 1], 0], flat[order[place - 1], 1]) > (u, v):
            place -= 1
        # A plane through a vertex meets every edge of that vertex in the same point.
        repeated = False
        for near in order[max(place - 1, 0) : min(place + 1, count)]:
            repeated |= abs(flat[near, 0] - u) + abs(flat[near, 1] - v) < _SAME_POINT
        if not repeated:
            for later in range(count, place, -1):
                order[later] = order[later - 1]
            order[place] = point
            count += 1
    hull = np.empty(2 * count, np.int64)
    size = 0
    for step in range(2 * count - 1):
        if step in (0, count):
            floor = max(size, 1)
        point = order[step if step < count else 2 * count - 2 - step]
        while size > floor:
            a, b = flat[hull[size - 2]], flat[hull[size - 1]]
            if (b[0] - a[0]) * (flat[point, 1] - b[1]) > (b[1] - a[1]) * (flat[point, 0] - b[0]):
                break
            size -= 1
        hull[size] = point
        size += 1
    return hull[: max(size - 1, 0)]


@njit(cache=True, nogil=True)
def section(
    vertices: np.ndarray, edges: np.ndarray, frame: np.ndarray, anchors: np.ndarray, weights: np.ndarray, girth: bool
) -> tuple[float, np.ndarray, np.ndarray, np.ndarray]:
    """The hull's perimeter, or else the extent along frame[0], of a cut normal to frame[2] through Σ weights · anchors.

    Returns the value, the gradient's vertices and vectors, and the points that the tape touches.
    """
    normal = frame[2]
    level = 0.0
    for k in range(len(anchors)):
        level += weights[k] * _dot(vertices[anchors[k]], normal)
    ends, shares = cut(vertices, edges, normal, level)
    points = np.empty((len(ends), 3))
    flat = np.empty((len(ends), 2))
    for k in range(len(ends)):
        for axis in range(3):
            points[k, axis] = (1 - shares[k]) * vertices[ends[k, 0], axis] + shares[k] * vertices[ends[k, 1], axis]
        flat[k, 0], flat[k, 1] = _dot(points[k], frame[0]), _dot(points[k], frame[1])
    touched = convex_hull(flat) if girth or len(ends) == 0 else np.array([flat[:, 0].argmin(), flat[:, 0].argmax()])

    count = len(touched)
    pulls = np.zeros((count, 2))  # the value's gradient with respect to each touched point
    value = 0.0
    for k in range(count if girth else count - 1):
        following = (k + 1) % count
        du = flat[touched[following], 0] - flat[touched[k], 0]
        dv = flat[touched[following], 1] - flat[touched[k], 1] if girth else 0.0
        length = max(np.sqrt(du * du + dv * dv), 1e-300)
        value += length
        for point, sign in ((k, -1.0), (following, 1.0)):
            pulls[point, 0] += sign * du / length
            pulls[point, 1] += sign * dv / length

    ids = np.empty(2 * count + len(anchors), np.int64)
    gradient = np.empty((len(ids), 3))
    path = np.empty((count, 3))
    level_slope = 0.0
    for k in range(count):
        a, b, share = ends[touched[k], 0], ends[touched[k], 1], shares[touched[k]]
        along_u, along_v, rise = (
            _dot(vertices[b], frame[0]) - _dot(vertices[a], frame[0]),
            _dot(vertices[b], frame[1]) - _dot(vertices[a], frame[1]),
            _dot(vertices[b], normal) - _dot(vertices[a], normal),
        )
        # The point slides along its edge as the plane, or the edge, moves along the normal.
        slope = (pulls[k, 0] * along_u + pulls[k, 1] * along_v) / rise if abs(rise) > _SAME_POINT else 0.0
        level_slope += slope
        ids[2 * k], ids[2 * k + 1] = a, b
        for axis in range(3):
            pull = pulls[k, 0] * frame[0, axis] + pulls[k, 1] * frame[1, axis] - slope * normal[axis]
            gradient[2 * k, axis], gradient[2 * k + 1, axis] = (1 - share) * pull, share * pull
            path[k, axis] = points[touched[k], axis]
    for k in range(len(anchors)):
        ids[2 * count + k] = anchors[k]
        for axis in range(3):
            gradient[2 * count + k, axis] = weights[k] * level_slope * normal[axis]
    return value, ids, gradient, path


@njit(cache=True, nogil=True)
def path_length(
    vertices: np.ndarray, anchors: np.ndarray, weights: np.ndarray, mask: np.ndarray
) -> tuple[float, np.ndarray]:
    """The length of the line through the points Σ weights · anchors (points, corners), on the axes in `mask`."""
    count, corners = anchors.shape
    gradient = np.zeros((count * corners, 3))
    step = np.empty(3)
    value = 0.0
    for k in range(1, count):
        step[:] = 0.0
        for corner in range(corners):
            for axis in range(3):
                step[axis] += mask[axis] * weights[k, corner] * vertices[anchors[k, corner], axis]
                step[axis] -= mask[axis] * weights[k - 1, corner] * vertices[anchors[k - 1, corner], axis]
        length = max(np.sqrt(_dot(step, step)), 1e-300)
        value += length
        for corner in range(corners):
            for axis in range(3):
                gradient[k * corners + corner, axis] += weights[k, corner] * step[axis] / length
                gradient[(k - 1) * corners + corner, axis] -= weights[k - 1, corner] * step[axis] / length
    return value, gradient


@njit(cache=True, nogil=True)
def volume(vertices: np.ndarray, faces: np.ndarray) -> tuple[float, np.ndarray]:
    """The volume inside a closed surface. A vertex's gradient is a third of its faces' area vectors."""
    gradient = np.zeros((len(vertices), 3))
    value = 0.0
    for face in range(len(faces)):
        a, b, c = faces[face, 0], faces[face, 1], faces[face, 2]
        ux, uy, uz = vertices[b, 0] - vertices[a, 0], vertices[b, 1] - vertices[a, 1], vertices[b, 2] - vertices[a, 2]
        vx, vy, vz = vertices[c, 0] - vertices[a, 0], vertices[c, 1] - vertices[a, 1], vertices[c, 2] - vertices[a, 2]
        x, y, z = (uy * vz - uz * vy) / 6, (uz * vx - ux * vz) / 6, (ux * vy - uy * vx) / 6
        value += vertices[a, 0] * x + vertices[a, 1] * y + vertices[a, 2] * z
        for corner in (a, b, c):
            gradient[corner, 0] += x
            gradient[corner, 1] += y
            gradient[corner, 2] += z
    return value, gradient


@njit(cache=True, nogil=True, fastmath=True)
def add_shape(vertices: np.ndarray, ids: np.ndarray, shape_dirs: np.ndarray, betas: np.ndarray) -> None:
    """vertices[ids] += shape_dirs[ids] @ betas, without gathering a copy."""
    for vertex in ids:
        x = y = z = np.float32(0)
        for k in range(len(betas)):
            x += shape_dirs[vertex, 0, k] * betas[k]
            y += shape_dirs[vertex, 1, k] * betas[k]
            z += shape_dirs[vertex, 2, k] * betas[k]
        vertices[vertex, 0] += x
        vertices[vertex, 1] += y
        vertices[vertex, 2] += z


@njit(cache=True, nogil=True, fastmath=True)
def chain_to_betas(ids: np.ndarray, gradient: np.ndarray, shape_dirs: np.ndarray) -> np.ndarray:
    """Σ gradient[n] @ shape_dirs[ids[n]], without gathering a copy."""
    row = np.zeros(shape_dirs.shape[2], np.float32)
    for n in range(len(ids)):
        vertex = ids[n]
        x, y, z = np.float32(gradient[n, 0]), np.float32(gradient[n, 1]), np.float32(gradient[n, 2])
        for k in range(len(row)):
            row[k] += x * shape_dirs[vertex, 0, k] + y * shape_dirs[vertex, 1, k] + z * shape_dirs[vertex, 2, k]
    return row


@njit(cache=True, inline="always")
def _dot(a: np.ndarray, b: np.ndarray) -> float:
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]
