"""The objective, misfit + prior, with its exact gradient and an approximate curvature.

The Gauss-Newton curvature would take one sensitivity for each of the 210 parameters. But skin answers mostly to the
tissue within a thickness of it. So the slope of a vertex in parameter k of one control point is about that point's
share of the tissue there, times the vertex's slope in a change of k all over the body. That takes five.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import igl
import numpy as np
from scipy import sparse

from fleshfit.core.surface import vertex_areas
from fleshfit.flesh.layer.linear import factorised
from fleshfit.tissue.control_points import skin_basis
from fleshfit.tissue.estimation.derivatives import adjoint_gradient, sensitivities
from fleshfit.tissue.estimation.misfit import Match, Misfit
from fleshfit.tissue.estimation.observations import Observations
from fleshfit.tissue.estimation.prior import prior_covariance
from fleshfit.tissue.estimation.settings import EstimationSettings
from fleshfit.tissue.estimation.trajectory import Tick, Trajectory, record
from fleshfit.tissue.flesh import Flesh
from fleshfit.tissue.parameters import HIGH, LOW, THICKNESS, Tissue

# The five changes of log (Y_N, Y_T, ν, α, h). The last keeps G/h² and does little, so it has a pass of its own:
# as the difference of two large slopes it would be lost in their errors.
_CHANGES = np.array([[1, 1, 0, 0, 0], [-1, 1, 0, 0, 0], [0, 0, 1, 0, 0], [0, 0, 0, 1, 0], [2, 2, 0, 0, 1]], float)
_ROUGH_STEPS_PER_SECOND, _ROUGH_TOLERANCE = 45, 0.05  # enough for a curvature
_STILL = 1e-5  # m


class Trial(NamedTuple):
    theta: np.ndarray  # flat
    value: float
    trajectory: Trajectory
    match: Match
    activity: np.ndarray  # (vertices,) the mean square of the simulated movement

    @property
    def weights(self) -> np.ndarray:
        """What each vertex's `Problem.overlaps` count for here."""
        return self.match.weights * self.activity


@dataclass(frozen=True, eq=False)
class Problem:
    flesh: Flesh  # with the tissue that the prior is centred on
    misfit: Misfit
    settings: EstimationSettings

    @classmethod
    def of(cls, flesh: Flesh, observations: Observations, settings: EstimationSettings) -> Problem:
        return cls(flesh, Misfit(observations, settings), settings)

    @property
    def centre(self) -> np.ndarray:
        return np.log(self.flesh.tissue.values).ravel()

    @property
    def limits(self) -> tuple[np.ndarray, np.ndarray]:
        return np.resize(np.log(LOW), self.centre.size), np.resize(np.log(HIGH), self.centre.size)

    @cached_property
    def precision(self) -> np.ndarray:
        return np.linalg.inv(prior_covariance(self.settings.prior_width))

    def tissue(self, theta: np.ndarray) -> Tissue:
        return Tissue(np.exp(theta).reshape(self.flesh.tissue.values.shape))

    def trial(self, theta: np.ndarray, tick: Tick = lambda share: None) -> Trial:
        trajectory = record(self.flesh.with_tissue(self.tissue(theta)), self.misfit.observations, tick)
        skin, away = trajectory.skin, theta - self.centre
        match, activity = self.misfit(skin), self.misfit.mean_squares(self.misfit.moving_part(skin)) + _STILL**2
        return Trial(theta, match.value + float(away @ self.precision @ away) / 2, trajectory, match, activity)

    def gradient(self, trial: Trial, tick: Tick = lambda share: None) -> np.ndarray:
        of_misfit = adjoint_gradient(trial.trajectory, trial.match.pulls, self.settings.adjoint_tolerance, tick)
        return of_misfit.ravel() + self.precision @ (trial.theta - self.centre)

    def overlaps(self, trial: Trial, tick: Tick = lambda share: None) -> np.ndarray:
        """For each vertex, the inner products over time of its slopes in the five parameters: (vertices, 5, 5).

        They are divided by its activity. Slopes grow with the movement, so in this form they hold for other tissue too.
        """
        directions = [np.tile(change, (len(self.flesh.tissue.values), 1)) for change in _CHANGES]
        slopes = sensitivities(trial.trajectory.thinned(_ROUGH_STEPS_PER_SECOND), directions, _ROUGH_TOLERANCE, tick)
        for slope in slopes:
            slope[:] = self.misfit.moving_part(slope)
        products = sum(frame.astype(float) @ frame.transpose(0, 2, 1) for frame in slopes.transpose(1, 2, 0, 3))
        return np.linalg.inv(_CHANGES) @ products @ np.linalg.inv(_CHANGES).T / trial.activity[:, None, None]

    def information(self, overlaps: np.ndarray, weights: np.ndarray) -> np.ndarray:
        """The misfit's curvature in θ."""
        spread = np.einsum("v,vc,vkl->vckl", weights, self._shares, overlaps)
        return np.tensordot(spread, self._shares, (0, 0)).transpose(0, 1, 3, 2).reshape(self.centre.size, -1)

    @cached_property
    def _shares(self) -> np.ndarray:
        """The control points' basis, blurred over the layer's thickness: (observed vertices, points)."""
        layer, vertices = self.flesh.layer, self.misfit.observations.vertices
        points, faces = layer.body.vertices, layer.body.model.faces
        holds = vertex_areas(points, faces) / np.maximum(layer.thickness, LOW[THICKNESS]) ** 2
        blur = factorised(sparse.diags_array(holds) - igl.cotmatrix(points, faces))
        return blur.solve(holds[:, None] * skin_basis(layer.body.model))[vertices]
