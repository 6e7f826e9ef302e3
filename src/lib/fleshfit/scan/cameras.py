"""The patent's cameras: one pinhole, and the body turned in front of it in twelve steps of 30° about Y.

Pixels count from the image's top left corner, x to the right and y down. View 1 looks along −Z, at the front of
a body that faces +Z. The patent's near and far planes only clip, so they play no part in a projection.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

VIEW_COUNT = 12
ALL_VIEWS = tuple(range(1, VIEW_COUNT + 1))
IMAGE_SIZE = 512
NEAR, FAR = 0.01, 10.0


@dataclass(frozen=True, eq=False)
class Cameras:
    """View v sees a point p at q = rotations[v] @ p + shifts[v], with x right, y down and z ahead."""

    rotations: np.ndarray  # (views, 3, 3)
    shifts: np.ndarray  # (views, 3)
    focal_length: float  # pixels

    def __len__(self) -> int:
        return len(self.shifts)

    def project(self, points: np.ndarray) -> np.ndarray:
        """(..., points, 3) to pixels (..., views, points, 2)."""
        seen = points[..., None, :, :] @ self.rotations.transpose(0, 2, 1) + self.shifts[:, None]
        return IMAGE_SIZE / 2 + self.focal_length * seen[..., :2] / seen[..., 2:]


def ring_cameras(views: Sequence[int] = ALL_VIEWS, distance: float = 1.2, field_of_view: float = 90.0) -> Cameras:
    """The numbered views, looking at the origin from `distance` metres; the field of view is in degrees."""
    angles = (np.asarray(views) - 1) * (2 * np.pi / VIEW_COUNT)
    cos, sin, zero = np.cos(angles), np.sin(angles), np.zeros(len(angles))
    rotations = np.array([[cos, zero, sin], [zero, zero - 1, zero], [sin, zero, -cos]]).transpose(2, 0, 1)
    focal_length = IMAGE_SIZE / 2 / np.tan(np.radians(field_of_view) / 2)
    return Cameras(rotations, np.tile([0.0, 0.0, distance], (len(angles), 1)), float(focal_length))
