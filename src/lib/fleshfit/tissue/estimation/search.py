"""A trust-region quasi-Newton search, one step at a time, whose whole state can be saved.

Its model of the curvature starts from the problem's Gauss-Newton one, and BFGS corrects that with every pair of exact
gradients since. Each step minimises the model within the parameters' limits and the trust region.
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

FIRST_RADIUS, LARGEST_RADIUS, LEAST_RADIUS = 1.0, 1.5, 0.02  # in deviations of the unscaled prior
RENEWED_AFTER = 2  # iterations; by then the tissue is near enough for its sensitivities to last

Progress = Callable[[str, float], object]  # the pass under way, and the share of it that is done


@dataclass(frozen=True, eq=False)
class Search:
    path: np.ndarray  # (iterations + 1, parameters): θ at the start and after each iteration
    values: np.ndarray  # the objective at each
    residuals: np.ndarray  # RMS in metres at each
    gradients: np.ndarray  # at those since `overlaps` was renewed
    weights: np.ndarray  # the last `Match.weights`
    overlaps: np.ndarray
    radius: float
    converged: bool = False

    @property
    def iterations(self) -> int:
        return len(self.path) - 1


def started(problem: Problem, progress: Progress) -> Search:
    trial = problem.trial(problem.centre, partial(progress, "simulating"))
    return Search(
        path=trial.theta[None],
        values=np.array([trial.value]),
        residuals=np.array([problem.misfit.rms(trial.match.residual)]),
        gradients=problem.gradient(trial, partial(progress, "adjoint"))[None],
        weights=trial.match.weights,
        overlaps=problem.overlaps(trial, partial(progress, "sensitivities")),
        radius=FIRST_RADIUS,
    )


def advanced(problem: Problem, search: Search, progress: Progress) -> Search:
    """The search after one more trial: an iteration further, or else with a smaller region."""
    step, promised = _step(problem, search)
    negligible = problem.settings.tolerance * problem.misfit.counts.sum() / 2
    length = float(np.abs(step / _deviations()).max())
    if promised < negligible or search.radius < LEAST_RADIUS:
        return replace(search, converged=True)
    try:
        trial = problem.trial(search.path[-1] + step, partial(progress, "simulating"))
    except NoConvergence:
        return replace(search, radius=length / 4)
    gained = search.values[-1] - trial.value
    if not gained > 0:
        return replace(search, radius=length / 4)
    gradients = np.vstack([search.gradients, problem.gradient(trial, partial(progress, "adjoint"))])
    renew = search.iterations + 1 == RENEWED_AFTER
    return Search(
        path=np.vstack([search.path, trial.theta]),
        values=np.append(search.values, trial.value),
        residuals=np.append(search.residuals, problem.misfit.rms(trial.match.residual)),
        gradients=gradients[-1:] if renew else gradients,
        weights=trial.match.weights,
        overlaps=problem.overlaps(trial, partial(progress, "sensitivities")) if renew else search.overlaps,
        radius=length / 2 if gained < promised / 4 else min(max(search.radius, 2 * length), LARGEST_RADIUS),
    )


def _step(problem: Problem, search: Search) -> tuple[np.ndarray, float]:
    """The step, and the fall in the objective that the model promises for it."""
    curvature, gradient = problem.information(search.overlaps, search.weights) + problem.precision, search.gradients[-1]
    steps = np.diff(search.path[-len(search.gradients) :], axis=0)
    for step, change in zip(steps, np.diff(search.gradients, axis=0), strict=True):
        expected = curvature @ step
        # Powell's damping keeps the model positive definite.
        ratio = (step @ change) / (step @ expected)
        if ratio < 0.2:
            change = expected + 0.8 / (1 - ratio) * (change - expected)
        curvature += np.outer(change, change) / (step @ change) - np.outer(expected, expected) / (step @ expected)
    (low, high), reach, root = problem.limits, search.radius * _deviations(), np.linalg.cholesky(curvature)
    bounds = np.maximum(low - search.path[-1], -reach), np.minimum(high - search.path[-1], reach)
    step = lsq_linear(root.T, -solve_triangular(root, gradient, lower=True), bounds, "bvls").x
    return step, float(-gradient @ step - step @ curvature @ step / 2)


def _deviations() -> np.ndarray:
    return np.sqrt(prior_covariance().diagonal())
