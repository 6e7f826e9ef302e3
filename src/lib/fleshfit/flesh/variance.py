"""Motion variance: how far each point moves about its own mean position once the pose is undone, as an RMS."""

import numpy as np


class MotionVariance:
    """Running sums over evenly spaced displacements (points, 3), so that memory does not grow with the clip."""

    def __init__(self, points: int) -> None:
        self.samples = 0
        self.peak = 0.0  # the largest displacement so far
        self._sum, self._squares = np.zeros((points, 3)), np.zeros(points)

    def add(self, displacement: np.ndarray) -> None:
        squares = np.einsum("ij,ij->i", displacement, displacement)
        self.samples += 1
        self.peak = max(self.peak, float(np.sqrt(squares.max())))
        self._sum += displacement
        self._squares += squares

    @property
    def rms(self) -> np.ndarray:
        """(points,), in metres."""
        count = max(self.samples, 1)
        return np.sqrt(np.maximum(self._squares / count - ((self._sum / count) ** 2).sum(axis=1), 0))


def relative_error(values: np.ndarray, reference: np.ndarray, areas: np.ndarray) -> float:
    """Area-weighted relative L2 distance of two colormaps (vertices,) or two trajectories (frames, vertices, 3)."""
    weights = areas if np.ndim(reference) == 1 else areas[:, None]
    return float(np.sqrt((weights * (values - reference) ** 2).sum() / (weights * reference**2).sum()))
