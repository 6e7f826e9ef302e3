"""How badly a simulated skin matches the observed one, as a negative log likelihood.

    misfit = Σᵥ nᵥ/2 log(sᵥ² / s₀²)        sᵥ² = s₀² + the mean square of vertex v's residual, along an axis

Each vertex has an unknown error sᵥ of its own, so skin that is badly registered or badly modelled counts for little.
nᵥ is the number of independent observations that its area and time are worth: far fewer than its samples, since a
model's errors are smooth. From the residual is first taken whatever is constant in time or a linear function of the
pose's leading components, for that is how a real person differs from a body model even when holding still.
"""

from typing import NamedTuple

import numpy as np

from fleshfit.tissue.estimation.observations import Observations
from fleshfit.tissue.estimation.settings import EstimationSettings

FRAMES_PER_POSE_MODE = 10
LEAST_POSE_CHANGE = 0.01  # RMS of a mode, in entries of the joints' rotation matrices


class Match(NamedTuple):
    value: float
    residual: np.ndarray  # (frames, vertices, 3); zero at samples that are not compared
    weights: np.ndarray  # (vertices,)

    @property
    def pulls(self) -> np.ndarray:
        """The misfit's gradient in the simulated skin."""
        return self.weights[:, None].astype(np.float32) * self.residual


class Misfit:
    def __init__(self, observations: Observations, settings: EstimationSettings) -> None:
        self.observations, self._least_variance = observations, settings.least_error**2
        trusted, rate = observations.trusted, observations.simulation.frame_rate
        self._samples = 3 * np.maximum(trusted.sum(axis=0), 1)
        cell = settings.error_length**2 * settings.error_seconds
        self.counts = 3 * trusted.sum(axis=0) / rate * observations.areas / cell
        self._modes = modes = _still_modes(observations, settings.pose_modes)
        products = trusted.T @ (modes[:, :, None] * modes[:, None]).reshape(len(modes), -1)
        self._inverses = np.linalg.pinv(products.reshape(len(products), -1, modes.shape[1]), 1e-6, hermitian=True)

    def __call__(self, skin: np.ndarray) -> Match:
        residual = self.moving_part(skin - self.observations.displacement)
        variances = self._least_variance + self.mean_squares(residual)
        value = self.counts @ np.log(variances / self._least_variance) / 2
        return Match(float(value), residual, self.counts / (self._samples * variances))

    def moving_part(self, values: np.ndarray) -> np.ndarray:
        """What is compared of `values` (frames, vertices, 3)."""
        trusted = self.observations.trusted[..., None]
        overlaps = np.tensordot(self._modes, trusted * values, (0, 0))
        coefficients = np.einsum("vmn,nvi->mvi", self._inverses, overlaps)
        return (trusted * (values - np.tensordot(self._modes, coefficients, 1))).astype(np.float32)

    def mean_squares(self, values: np.ndarray) -> np.ndarray:
        """For each vertex, over the axes and the frames that are compared."""
        return np.einsum("fvi,fvi->v", values, values, dtype=float) / self._samples

    def rms(self, values: np.ndarray) -> float:
        """The typical length of the vectors of a `moving_part`, over skin and time."""
        return float(np.sqrt(3 * np.average(self.mean_squares(values), weights=self.counts)))


def _still_modes(observations: Observations, count: int) -> np.ndarray:
    """A constant, then the principal components of the joints' rotations over the compared frames: (frames, modes)."""
    compared = observations.trusted.sum(axis=1) > 0
    rotations, _ = observations.motion.sample(np.arange(len(compared)) / observations.simulation.frame_rate)
    features = rotations[compared, 1:].reshape(compared.sum(), -1)
    series, sizes, _ = np.linalg.svd(features - features.mean(axis=0), full_matrices=False)
    count = min(count, len(series) // FRAMES_PER_POSE_MODE, (sizes > LEAST_POSE_CHANGE * len(series) ** 0.5).sum())
    modes = np.zeros((len(compared), 1 + count))
    modes[compared] = np.column_stack([np.full(len(series), len(series) ** -0.5), series[:, :count]])
    return modes
