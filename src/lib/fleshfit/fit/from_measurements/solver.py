"""The likeliest shape that has the given measurements, by Gauss-Newton steps in the space of the measurements.

With the tape linearised as f + J δ and a prior N(μ, Σ), the step is δ = Σ Jᵀ (J Σ Jᵀ + N)⁻¹ (target − f).
N is nearly zero for a given measurement; for any other it says how closely that follows its likeliest value.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from fleshfit.body.model import ShapePrior
from fleshfit.fit.from_measurements.settings import GenerationSettings, leeway
from fleshfit.measure.tape import Tape

_EXACT = 1e-6
# What gives way, in order, when a shape would be too unusual: factors on the slack of the expected values,
# then the relative slack of the given ones.
_LOOSENINGS = [(factor, _EXACT) for factor in (1.0, 2.0, 4.0, 10.0, 30.0)] + [
    (1e3, slack) for slack in np.geomspace(1e-5, 1, 41)
]
# After a step that changed any measurement by more than this share, all of them are read again.
_REREAD_AFTER = 0.03
_REREAD_AFTER_STRAINED = 5e-4


@dataclass(frozen=True, eq=False)
class Problem:
    tape: Tape
    prior: ShapePrior
    values: np.ndarray  # (names,) the tape at the prior's mean
    jacobian: np.ndarray  # (names, components)
    targets: np.ndarray  # (names,)
    spreads: np.ndarray  # (names,) relative standard deviations of the targets that are only expected
    given: np.ndarray  # (names,) which targets were asked for


def likeliest_shape(problem: Problem, settings: GenerationSettings) -> np.ndarray:
    tape, mean, targets, given = problem.tape, problem.prior.mean, problem.targets, problem.given
    pulls = np.zeros_like(mean)  # Σ⁻¹ (betas − mean), which spares an inverse
    betas, values, jacobian = mean, problem.values, problem.jacobian
    for iteration in range(settings.max_iterations):
        errors = targets - values + jacobian @ (betas - mean)
        pulls, strained = _step(problem, jacobian, errors, np.zeros_like(mean), settings)
        previous, betas = betas, mean + problem.prior.covariance @ pulls
        change = np.abs(jacobian @ (betas - previous) / targets).max()
        if iteration > 0 and change < (_REREAD_AFTER_STRAINED if strained else _REREAD_AFTER):
            break
        values, jacobian = tape.linearised(betas)
    if not given.any():
        return betas

    # What is left is small: read only the given measurements, and close their gaps by the least change.
    given_tape = tape.only([name for name, is_given in zip(tape.names, given) if is_given])
    jacobian, errors = jacobian.copy(), np.zeros_like(targets)
    best, least = betas, np.inf
    for _ in range(settings.max_iterations):
        reached, jacobian[given] = given_tape.linearised(betas)
        errors[given] = targets[given] - reached
        residual = np.abs(errors / targets).max()
        if residual < least:
            best, least = betas, residual
        if residual < settings.tolerance or strained:
            break
        pulls, strained = _step(problem, jacobian, errors, pulls, settings)
        betas = mean + problem.prior.covariance @ pulls
    return best


def _step(
    problem: Problem, jacobian: np.ndarray, errors: np.ndarray, pulls: np.ndarray, settings: GenerationSettings
) -> tuple[np.ndarray, bool]:
    """The pulls after a step from `pulls`, and whether the given measurements had to give way."""
    covariance = problem.prior.covariance
    slopes = jacobian / problem.targets[:, None]
    gram = slopes @ covariance @ slopes.T
    # Closing the last gaps may go a little past the limit that the first steps kept to.
    limit = settings.max_shape_distance * leeway(problem.given.sum()) + pulls.any()
    for factor, slack in _LOOSENINGS:
        noise = np.where(problem.given, slack, factor * settings.expectation_slack * problem.spreads)
        stepped = pulls + np.linalg.solve(gram + np.diag(noise**2), errors / problem.targets) @ slopes
        if stepped @ covariance @ stepped <= limit**2:
            return stepped, slack > _EXACT
    return pulls, True
