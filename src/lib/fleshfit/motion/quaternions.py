"""Products of many rotations. SciPy's `*` is several times slower, and would be most of a long clip's loading time."""

import numpy as np
from scipy.spatial.transform import Rotation


def composed(first: Rotation, second: Rotation) -> Rotation:
    """`first * second`."""
    x, y, z, w = np.ascontiguousarray(first.as_quat().T)
    X, Y, Z, W = np.ascontiguousarray(second.as_quat().T)
    product = [
        w * X + x * W + y * Z - z * Y,
        w * Y + y * W + z * X - x * Z,
        w * Z + z * W + x * Y - y * X,
        w * W - x * X - y * Y - z * Z,
    ]
    return Rotation.from_quat(np.stack(product, axis=-1))
