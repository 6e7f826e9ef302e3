"""Turning the columns so that the prisms between them stay open, in creases and under overhangs.

Look along column a at its triangle, with the corners b and c each at the top or the bottom of their columns. The area
seen, over the area on the skin, is the *opening*. A tetrahedron with an edge on column a has the volume

    edge length x area seen / 3,

and that area is bilinear in the depths of b and c. So if all four openings are positive, the tetrahedron is valid at
every thickness down to the bottoms.
"""

import numba
import numpy as np

WANTED_OPENING = 0.35
_STIFFNESS = 3.0  # of the openings, against smoothness
_ANCHOR = 0.3  # to the starting directions, against smoothness
_SWEEPS = 60  # a fixed count and no branching on progress, so the result is continuous in the shape

Vector = tuple[float, float, float]


@numba.njit(cache=True, fastmath=True, error_model="numpy")
def steer(points: np.ndarray, faces: np.ndarray, start: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    """Unit directions near `start` that keep the openings wide, by damped Jacobi sweeps of reweighted least squares."""
    directions = start.copy()
    for _ in range(_SWEEPS):
        change = directions - start
        force = -_ANCHOR * change
        stiffness = np.full(len(points), _ANCHOR)
        for face in faces:
            for corner in range(3):
                a, b, c = face[corner], face[(corner + 1) % 3], face[(corner + 2) % 3]
                stiffness[a] += 1
                for axis in range(3):
                    force[a, axis] += (change[b, axis] + change[c, axis]) / 2 - change[a, axis]
                _push_open(points, directions, lengths, a, b, c, force, stiffness)
        for i in range(len(points)):
            x, y, z = _along(_row(directions, i), 0.7 / stiffness[i], _row(force, i))
            norm = np.sqrt(x * x + y * y + z * z)
            directions[i, 0], directions[i, 1], directions[i, 2] = x / norm, y / norm, z / norm
    return directions


@numba.njit(cache=True, fastmath=True, error_model="numpy")
def opening_range(points: np.ndarray, faces: np.ndarray, bottoms: np.ndarray, directions: np.ndarray) -> np.ndarray:
    """Each face's least and greatest opening, (faces, 2), for columns that end at `points + bottoms`."""
    result = np.empty((len(faces), 2))
    for index, face in enumerate(faces):
        least, greatest = 1e30, -1e30
        for corner in range(3):
            a, b, c = face[corner], face[(corner + 1) % 3], face[(corner + 2) % 3]
            top_b, top_c, scale = _triangle(points, a, b, c)
            for depth_b in (0.0, 1.0):
                for depth_c in (0.0, 1.0):
                    u, v = _along(top_b, depth_b, _row(bottoms, b)), _along(top_c, depth_c, _row(bottoms, c))
                    opening = scale * _dot(_cross(v, u), _row(directions, a))
                    least, greatest = min(least, opening), max(greatest, opening)
        result[index, 0], result[index, 1] = least, greatest
    return result


@numba.njit(inline="always")
def _triangle(points: np.ndarray, a: int, b: int, c: int) -> tuple[Vector, Vector, float]:
    """The edges from a to b and to c, and one over twice the area."""
    to_b, to_c = _along(_row(points, b), -1.0, _row(points, a)), _along(_row(points, c), -1.0, _row(points, a))
    normal = _cross(to_b, to_c)
    return to_b, to_c, 1 / np.sqrt(_dot(normal, normal) + 1e-24)


@numba.njit(inline="always")
def _push_open(
    points: np.ndarray,
    directions: np.ndarray,
    lengths: np.ndarray,
    a: int,
    b: int,
    c: int,
    force: np.ndarray,
    stiffness: np.ndarray,
) -> None:
    axis = _row(directions, a)
    top_b, top_c, scale = _triangle(points, a, b, c)
    # Skin that is folded under itself cannot be mended from below, and would only bend its neighbours' columns.
    mendable = min(max(1 + 4 * scale * _dot(_cross(top_c, top_b), axis), 0.0), 1.0)
    for depth_b in (0.0, lengths[b]):
        for depth_c in (0.0, lengths[c]):
            u, v = _along(top_b, depth_b, _row(directions, b)), _along(top_c, depth_c, _row(directions, c))
            seen = _cross(v, u)
            lack = WANTED_OPENING - scale * _dot(seen, axis)
            if lack <= 0:
                continue
            weight = _STIFFNESS * mendable * lack / (lack + 0.1) / (1 + 4 * lack * lack)
            for node, gain, slope in ((a, 1.0, seen), (b, depth_b, _cross(axis, v)), (c, depth_c, _cross(u, axis))):
                stiffness[node] += 2 * weight * (gain * scale) ** 2 * _dot(slope, slope)
                for k in range(3):
                    force[node, k] += weight * lack * gain * scale * slope[k]


@numba.njit(inline="always")
def _row(array: np.ndarray, index: int) -> Vector:
    return array[index, 0], array[index, 1], array[index, 2]


@numba.njit(inline="always")
def _along(start: Vector, step: float, direction: Vector) -> Vector:
    return start[0] + step * direction[0], start[1] + step * direction[1], start[2] + step * direction[2]


@numba.njit(inline="always")
def _cross(u: Vector, v: Vector) -> Vector:
    return u[1] * v[2] - u[2] * v[1], u[2] * v[0] - u[0] * v[2], u[0] * v[1] - u[1] * v[0]


@numba.njit(inline="always")
def _dot(u: Vector, v: Vector) -> float:
    return u[0] * v[0] + u[1] * v[1] + u[2] * v[2]
