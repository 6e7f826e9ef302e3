from dataclasses import replace

import numpy as np
import pytest
import torch
from scipy.spatial.distance import cdist
from scipy.spatial.transform import Rotation

from fleshfit.body.skeleton import JOINT_INDEX
from fleshfit.core.arrays import to_numpy
from fleshfit.core.errors import FleshfitError
from fleshfit.fit.patent.joints import euler_bounds, keypoint_weights
from fleshfit.fit.patent.loss import PatentLoss, Unknowns
from fleshfit.fit.patent.neighbours import farthest_points
from fleshfit.fit.patent.settings import PatentSettings
from fleshfit.measure.tape import Tape
from patent_problem import TARGETS, small_problem, somewhere, terms_and_gradients


@pytest.mark.parametrize(("size", "count"), [(3000, 400), (257, 257), (5, 9)])
def test_farthest_points_equal_the_plain_loop(size, count):
    points = np.random.default_rng(size).normal(size=(size, 3))
    picks, distances = [0], np.full(size, np.inf)
    while len(picks) < min(count, size):
        distances = np.minimum(distances, np.linalg.norm(points - points[picks[-1]], axis=1))
        picks.append(distances.argmax())
    assert farthest_points(points, count).tolist() == picks


def test_the_terms_are_the_patents_formulas(model, device):
    problem = small_problem(model, first_joint_weights={"wrist": 1, "left_knee": 2}, euler_limits={}, device=device)
    loss = PatentLoss(problem, dtype=torch.float64)
    angles, betas, translation = map(to_numpy, somewhere(loss))
    shaped = model.shaped(betas)
    posed = shaped.posed(Rotation.from_euler("xyz", angles).as_rotvec(), translation)
    distances = 1000 * cdist(posed.vertices, problem.points[farthest_points(problem.points, 600)])
    weights = {"left_wrist": 0.25, "right_wrist": 0.25, "left_knee": 0.5}
    measured = Tape(model).measure(shaped.vertices)
    expected = [
        5 * (distances.min(axis=0).mean() + distances.min(axis=1).mean()),
        100
        * sum(
            1000 * w * np.linalg.norm(posed.joints[JOINT_INDEX[k]] - problem.keypoints[k]) for k, w in weights.items()
        ),
        30_000 * np.mean(np.exp(abs(angles[1:])) - 1),
        1e7 * sum((measured[name] - value) ** 2 for name, value in TARGETS.items()),
    ]
    np.testing.assert_allclose(terms_and_gradients(loss, stage=1)[0], expected, rtol=1e-6)


def test_gradients_equal_finite_differences(model, device):
    loss = PatentLoss(small_problem(model, device=device), dtype=torch.float64)
    rng, step = np.random.default_rng(1), 1e-7
    direction = [torch.tensor(rng.normal(size=values.shape), device=device) for values in somewhere(loss)]
    ahead, behind = (
        loss.terms(Unknowns(*(at + sign * step * way for at, way in zip(somewhere(loss), direction, strict=True))), 2)
        for sign in (1, -1)
    )
    slopes = terms_and_gradients(loss)[1] @ to_numpy(torch.cat([way.ravel() for way in direction]))
    assert slopes.all()
    np.testing.assert_allclose(slopes, to_numpy(ahead - behind) / (2 * step), rtol=1e-4)


def test_the_start_puts_mid_hip_on_mid_hip(model):
    problem = small_problem(model)
    start = PatentLoss(problem).start()
    hips = model.shaped().joints[1:3].mean(axis=0) + start.translation.detach().numpy()
    np.testing.assert_allclose(hips, problem.keypoints["mid_hip"], atol=1e-6)


def test_limits_are_mirrored_and_unlisted_joints_are_held_at_zero(model):
    lower, upper = np.degrees(euler_bounds(model, {"elbow": [-1, 2, -150, 8, -3, 4]}))
    right = JOINT_INDEX["right_elbow"] - 1
    np.testing.assert_allclose([lower[right], upper[right]], [[-1, -8, -4], [2, 150, 3]])
    assert np.count_nonzero(lower) == np.count_nonzero(upper) == 6


def test_the_second_stage_favours_the_arms():
    names, settings = ("left_wrist", "left_knee", "left_hip", "left_heel"), PatentSettings()
    first, second = (
        keypoint_weights(names, table) for table in (settings.first_joint_weights, settings.second_joint_weights)
    )
    assert [first.sum(), second.sum()] == pytest.approx([1, 1]) and second[0] > first[0] and not first[2:].any()


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"first_joint_weights": {"elbo": 1}}, "unknown joint elbo"),
        ({"euler_limits": {"knee": [9, 0, 0, 0, 0, 0]}}, "Euler limits of knee"),
        ({"measurement_weight": "1e7"}, "must be numbers"),
        ({"iterations": 0}, "iterations"),
    ],
)
def test_wrong_settings_are_named(model, settings, cause):
    with pytest.raises(FleshfitError, match=cause):
        PatentLoss(small_problem(model, **settings))


def test_missing_hips_are_named(model):
    problem = small_problem(model)
    with pytest.raises(FleshfitError, match="hips were not found"):
        PatentLoss(replace(problem, keypoints=problem.keypoints.select(["nose"])))
