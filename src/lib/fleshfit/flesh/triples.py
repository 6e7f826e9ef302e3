"""3-vectors as tuples. The same lines run on NumPy arrays, real or complex, and inside Numba's SIMD loops."""

from typing import Any

import numpy as np
from numba import njit
from numba.extending import register_jitable

Number = Any  # a scalar, or an array with a value for each element
Index = int | np.integer
Vector = tuple[Number, Number, Number]
Matrix = tuple[Vector, Vector, Vector]  # columns

# Not all of fast-math: the line search must still see NaN and infinity.
_OPTIONS: dict[str, Any] = {"fastmath": {"contract", "reassoc", "arcp", "nsz"}, "error_model": "numpy"}
kernel = njit(cache=True, nogil=True, **_OPTIONS)
inlined = register_jitable(forceinline=True, **_OPTIONS)

# A Python literal would turn a float32 kernel into a float64 one. These are exact in both.
ZERO, HALF, ONE, TWO = np.array([0, 0.5, 1, 2], np.float32)


@inlined
def dot(a: Vector, b: Vector) -> Number:
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]


@inlined
def cross(a: Vector, b: Vector) -> Vector:
    return a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]


@inlined
def minus(a: Vector, b: Vector) -> Vector:
    return a[0] - b[0], a[1] - b[1], a[2] - b[2]


@inlined
def scaled(s: Number, a: Vector) -> Vector:
    return s * a[0], s * a[1], s * a[2]


@inlined
def mix(s: Number, a: Vector, t: Number, b: Vector) -> Vector:
    """s a + t b."""
    return s * a[0] + t * b[0], s * a[1] + t * b[1], s * a[2] + t * b[2]


@inlined
def times(m: Matrix, v: Vector) -> Vector:
    """M v."""
    return mix(ONE, mix(v[0], m[0], v[1], m[1]), v[2], m[2])


@inlined
def dots(m: Matrix, v: Vector) -> Vector:
    """Mᵀ v."""
    return dot(m[0], v), dot(m[1], v), dot(m[2], v)


@inlined
def read(flat: np.ndarray, at: Index, stride: int = 1) -> Vector:
    return flat[at], flat[at + stride], flat[at + 2 * stride]


@inlined
def read_matrix(flat: np.ndarray, at: Index, stride: int = 1) -> Matrix:
    return read(flat, at, stride), read(flat, at + 3 * stride, stride), read(flat, at + 6 * stride, stride)


@inlined
def write(flat: np.ndarray, at: Index, v: Vector, stride: int = 1) -> None:
    flat[at], flat[at + stride], flat[at + 2 * stride] = v


@inlined
def write_matrix(flat: np.ndarray, at: Index, m: Matrix, stride: int = 1) -> None:
    write(flat, at, m[0], stride)
    write(flat, at + 3 * stride, m[1], stride)
    write(flat, at + 6 * stride, m[2], stride)


@inlined
def add_to(flat: np.ndarray, at: Index, v: Vector) -> None:
    write(flat, at, (flat[at] + v[0], flat[at + 1] + v[1], flat[at + 2] + v[2]))
