"""With the real network, on scans made from full Anny."""

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from fleshfit.body.keypoints import LIMB_JOINTS, keypoint_map
from fleshfit.core.errors import FleshfitError
from fleshfit.scan.joints import PATENT_JOINTS, SCOUT_JOINTS, JointSettings, find_joints
from fleshfit.scan.study import limb_joints, network_trial
from sample_scans import upright_sample


def errors(keypoints, joints):
    return np.linalg.norm(keypoints.select(LIMB_JOINTS).positions - limb_joints(joints), axis=1)


@pytest.mark.parametrize("name", ["woman_a_pose", "man_t_pose", "woman_seated"])
@pytest.mark.parametrize("settings", [JointSettings(), PATENT_JOINTS], ids=["default", "patent"])
def test_joints_are_found_within_a_few_centimetres(name, settings):
    points, truth = upright_sample(name)
    assert errors(find_joints(points, None, settings), truth["joints"]).mean() < 0.06


def test_every_keypoint_is_near_its_place_on_the_model(model):
    points, truth = upright_sample("woman_a_pose")
    keypoints = find_joints(points)
    places = keypoint_map(model, keypoints.names)
    assert places.names == keypoints.names
    assert (
        np.linalg.norm(keypoints.positions - places.positions(truth["joints"], truth["vertices"]), axis=1).max() < 0.1
    )


def test_the_default_needs_neither_unit_nor_facing():
    points, truth = upright_sample("woman_seated")
    turn = Rotation.from_euler("y", 130, degrees=True)
    keypoints = find_joints(turn.apply(points) * 1000 + 5000)
    assert errors(keypoints, turn.apply(truth["joints"]) * 1000 + 5000).mean() < 60
    assert (Rotation.from_matrix(keypoints.facing_forward()[:3, :3]) * turn).magnitude() < np.radians(15)


def test_three_views_agree_best_when_the_body_is_upright():
    points, _ = upright_sample("woman_a_pose")
    turns = Rotation.from_euler("xz", [[0, 0], [180, 0], [90, 0], [-90, 0], [0, 90], [0, -90]], degrees=True)
    upright, *others = (find_joints(turn.apply(points), None, SCOUT_JOINTS).disagreement for turn in turns)
    assert 2 * upright < min(others)


def test_simulated_error_is_proportional_to_the_noise():
    points, truth = upright_sample("woman_a_pose")
    exact = network_trial(points, truth["joints"]).repeated(50).simulated(np.random.default_rng(0))
    noisy = [exact.spoiled(np.random.default_rng(1), noise).score(max_error=np.inf).error_mm for noise in (0, 1, 3)]
    assert noisy == pytest.approx([0, noisy[1], 3 * noisy[1]], rel=0.02, abs=1e-6) and 2 < noisy[1] < 6
    bad = exact.spoiled(np.random.default_rng(2), bad_views=1)
    assert 4 * bad.score().error_mm < bad.score(max_error=np.inf).error_mm


@pytest.mark.parametrize("values", [{"views": (0, 1)}, {"views": (1,)}, {"views": (2, 2)}, {"field_of_view": 180}])
def test_impossible_cameras_are_refused(values):
    with pytest.raises(FleshfitError):
        JointSettings(**values)
