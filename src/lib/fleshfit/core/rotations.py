"""Rotations act on column vectors. A rotation vector is the axis times the angle in radians."""

from __future__ import annotations

from fleshfit.core.arrays import Array, like, namespace

_IDENTITY = [[1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0]]


def identity_like(reference: Array) -> Array:
    return like(_IDENTITY, reference)


def cross_matrix(vectors: Array) -> Array:
    """(..., 3) to the (..., 3, 3) matrices K with K w = v × w."""
    x, y, z = vectors[..., 0], vectors[..., 1], vectors[..., 2]
    xp = namespace(vectors)
    zero = xp.zeros_like(x)
    return xp.stack([zero, -z, y, z, zero, -x, -y, x, zero], -1).reshape(*vectors.shape, 3)


def rotation_matrices(rotation_vectors: Array) -> Array:
    """Rodrigues' formula, (..., 3) to (..., 3, 3), for arrays and tensors."""
    xp = namespace(rotation_vectors)
    # The square root has no derivative at zero, which is where every fit starts.
    angle = xp.sqrt((rotation_vectors**2).sum(-1) + 1e-16)[..., None, None]
    cross = cross_matrix(rotation_vectors)
    half_sinc = xp.sin(angle / 2) / angle
    return identity_like(cross) + xp.sin(angle) / angle * cross + 2 * half_sinc**2 * (cross @ cross)
