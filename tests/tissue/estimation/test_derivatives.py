import numpy as np
import pytest

from fleshfit.flesh.settings import SimulationSettings
from fleshfit.tissue.control_points import POINT_NAMES
from fleshfit.tissue.estimation.derivatives import sensitivities
from fleshfit.tissue.estimation.estimator import pose_problem
from fleshfit.tissue.estimation.settings import EstimationSettings
from fleshfit.tissue.estimation.synthetic import as_scanned
from fleshfit.tissue.parameters import NAMES


@pytest.fixture(scope="module")
def problem(sequence, start):
    scanned = as_scanned(sequence, np.random.default_rng(1))
    return pose_problem(scanned, start, EstimationSettings(adjoint_tolerance=1e-3), SimulationSettings(tolerance=1e-4))


@pytest.fixture(scope="module")
def trial(problem):
    away = np.random.default_rng(2).normal(0, [0.2, 0.2, 0.01, 0.2, 0.1], (len(POINT_NAMES), len(NAMES)))
    return problem.trial(problem.centre + away.ravel())


@pytest.fixture(scope="module")
def gradient(problem, trial):
    return problem.gradient(trial)


@pytest.mark.parametrize("name", NAMES)
def test_adjoint_and_sensitivities_equal_finite_differences(problem, trial, gradient, name):
    direction = np.zeros((len(POINT_NAMES), len(NAMES)))
    direction[:, NAMES.index(name)] = np.random.default_rng(3).normal(1, 1, len(POINT_NAMES))
    step = 1e-3
    above, below = (problem.trial(trial.theta + sign * step * direction.ravel()) for sign in (1, -1))
    assert gradient @ direction.ravel() == pytest.approx((above.value - below.value) / (2 * step), rel=0.01)

    expected = (above.match.residual - below.match.residual) / (2 * step)
    found = problem.misfit.moving_part(sensitivities(trial.trajectory, [direction], 1e-3)[0])
    assert problem.misfit.rms(found - expected) < 0.02 * problem.misfit.rms(expected)


def test_curvature_from_five_sensitivities_is_near_the_exact_one(problem, trial):
    information = problem.information(problem.overlaps(trial), trial.weights)
    changes = [1, 1, 0, 0, 0], [2, 2, 0, 0, 1]
    directions = [np.outer(np.array(POINT_NAMES) == at, by) for at in ("buttock", "back_thigh") for by in changes]
    for direction, slope in zip(directions, sensitivities(trial.trajectory, directions, 0.03), strict=True):
        exact = trial.match.weights @ (problem.misfit.moving_part(slope) ** 2).sum(axis=(0, 2))
        assert 0.5 < direction.ravel() @ information @ direction.ravel() / exact < 2


def test_one_wild_spot_cannot_drown_the_adjoint(trial):
    masses = trial.trajectory.dynamics.masses[:, None]
    even = masses * [0, 1.0, 0]
    spiked = even * np.where(masses == masses.max(), 1e4, 1)
    peaks = {}
    for backward in (False, True):
        steps = trial.trajectory.response(lambda instant: [spiked], 0.02, backward, lambda share: None)
        lengths = np.linalg.norm(next(steps)[1][0], axis=1)
        peaks[backward] = lengths.max() / np.quantile(lengths, 0.95)
    assert peaks[True] < 6 < peaks[False]
