"""A damped quasi-Newton search, one step at a time, whose whole state can be saved.

Its model of the curvature starts from the problem's Gauss-Newton one, and once the steps are short BFGS corrects that
with the exact gradients. Each step minimises the model within the parameters' limits. The damping (Levenberg and
Marquardt) is mostly a multiple of the prior, so what the data show clearly is fitted first, and flat valleys last.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from scipy.linalg import solve_triangular
from scipy.optimize import lsq_linear

from fleshfit.flesh.simulator import NoConvergence
from fleshfit.tissue.estimation.prior import prior_covariance
from fleshfit.tissue.estimation.problem import Problem

FIRST_DAMPING = 10.0
DIAGONAL_DAMPING = 0.01  # the share of the curvature's own diagonal that goes with each multiple of the prior
LONGEST_STEP = 1.5  # deviations of the unscaled prior
CAUTION = 1.5  # five sensitivities miss some of the curvature, and too long a step costs more than too short a one
LARGE_GAIN = 0.1  # of the residual variance; the objective is far from quadratic over such a step
RENEWED_AFTER = 2  # iterations; by then the tissue is near enough for its sensitivities to last

Progress = Callable[[str, float], object]  # the pass under way, and the share of it that is done


@dataclass(frozen=True, eq=False)
class Search:
    path: np.ndarray  # (iterations + 1, parameters): θ at the start and after each iteration
    values: np.ndarray  # the objective at each
    residuals: np.ndarray  # RMS in metres at each
    gradients: np.ndarray  # at the last of them, back to the last large gain
    weights: np.ndarray  # the last `Trial.weights`
    overlaps: np.ndarray
    damping: float
    converged: bool = False

    @property
    def iterations(self) -> int:
        return len(self.path) - 1


def quietly(stage: str, share: float) -> None:
    """The `Progress` that shows nothing."""


def started(problem: Problem, progress: Progress = quietly) -> Search:
    trial = problem.trial(problem.centre, partial(progress, "simulating"))
    return Search(
        path=trial.theta[None],
        values=np.array([trial.value]),
        residuals=np.array([problem.misfit.rms(trial.match.residual)]),
        gradients=problem.gradient(trial, partial(progress, "adjoint"))[None],
        weights=trial.weights,
        overlaps=problem.overlaps(trial, partial(progress, "sensitivities")),
        damping=FIRST_DAMPING,
    )


def advanced(problem: Problem, search: Search, progress: Progress = quietly) -> Search:
    """The search after one more trial: an iteration further, or else with more damping."""
    step, promised = _step(problem, search)
    whole = problem.misfit.counts.sum() / 2  # a gain, over this, is the share by which the residual variance fell
    if promised < problem.settings.tolerance * whole:
        return replace(search, converged=True)
    try:
        trial = problem.trial(search.path[-1] + step, partial(progress, "simulating"))
    except NoConvergence:
        return replace(search, damping=1 + 6 * search.damping)
    gained = search.values[-1] - trial.value
    if not gained > 0:
        return replace(search, damping=1 + 6 * search.damping)
    gradients = np.vstack([search.gradients, problem.gradient(trial, partial(progress, "adjoint"))])
    renew = search.iterations + 1 == RENEWED_AFTER
    return Search(
        path=np.vstack([search.path, trial.theta]),
        values=np.append(search.values, trial.value),
        residuals=np.append(search.residuals, problem.misfit.rms(trial.match.residual)),
        gradients=gradients[-1:] if gained > LARGE_GAIN * whole else gradients,
        weights=trial.weights,
        overlaps=problem.overlaps(trial, partial(progress, "sensitivities")) if renew else search.overlaps,
        damping=search.damping * max(1 / 3, 1 - (2 * gained / promised - 1) ** 3),
    )


def stalled(problem: Problem, search: Search) -> bool:
    """Whether it stopped only because failed trials raised the damping, with a large gain still in sight."""
    promised = _step(problem, replace(search, damping=FIRST_DAMPING))[1]
    return bool(search.converged and promised > LARGE_GAIN * problem.misfit.counts.sum() / 2)


def _step(problem: Problem, search: Search) -> tuple[np.ndarray, float]:
    """The step, and the fall in the objective that the model promises for it."""
    curvature = CAUTION * problem.information(search.overlaps, search.weights) + problem.precision
    gradient = search.gradients[-1]
    steps = np.diff(search.path[-len(search.gradients) :], axis=0)
    for step, change in zip(steps, np.diff(search.gradients, axis=0), strict=True):
        expected = curvature @ step
        # Powell's damping keeps the model positive definite.
        ratio = (step @ change) / (step @ expected)
        if ratio < 0.2:
            change = expected + 0.8 / (1 - ratio) * (change - expected)
        curvature += np.outer(change, change) / (step @ change) - np.outer(expected, expected) / (step @ expected)
    prior = prior_covariance()
    damped = curvature + search.damping * (np.linalg.inv(prior) + DIAGONAL_DAMPING * np.diag(curvature.diagonal()))
    (low, high), reach, root = problem.limits, LONGEST_STEP * np.sqrt(prior.diagonal()), np.linalg.cholesky(damped)
    bounds = np.maximum(low - search.path[-1], -reach), np.minimum(high - search.path[-1], reach)
    step = lsq_linear(root.T, -solve_triangular(root, gradient, lower=True), bounds, "bvls").x
    return step, float(-gradient @ step - step @ curvature @ step / 2)
